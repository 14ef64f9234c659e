"""These tests stop nodes of the sandbox, so nothing else can use it meanwhile."""

from pathlib import Path

import pytest

from tests.support.mysql_cluster import Mysql
from tests.support.processes import servers_of
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow
FAILOVER_SECONDS = 60  # The benchmark measures it.

# Commits from inside the primary's pod, and logs the number of each commit that was acknowledged.
LOCAL_WRITER = """
for n in $(seq 2000); do echo "INSERT INTO test.pairs VALUES ('local:$n', ''); SELECT $n; DO SLEEP(0.05);"; done |
    timeout 100 mysql --defaults-file=/var/run/mysqld/client.cnf -BNn >/var/lib/mysql/acknowledged 2>/dev/null &
"""


@pytest.fixture(scope="module")
def store(restricted, cluster):
    yield Mysql(restricted, "shop").create()
    cluster.rolecall("sandbox", "up")


def node_of(store, pod):
    return store.pods()[pod]["host"]


def test_a_primary_that_is_cut_off_acknowledges_nothing_that_is_lost(store, cluster, writing):
    old = store.primary()
    node = node_of(store, old)
    log = Path(f"/proc/{servers_of(store.uids('pods')[f'Pod/{old}'])[0].pid}/root/var/lib/mysql/acknowledged")
    store.namespace.kubectl("exec", old, "-c", "server", "--", "bash", "-c", LOCAL_WRITER)
    with writing(store, pause=FAILOVER_SECONDS, timeout=2), log.open() as acknowledged:
        cluster.rolecall("sandbox", "node", "cut", node)
        eventually(lambda: store.primary() not in (None, old))
        eventually(lambda: "PrimaryFenced" in store.reasons())
        cluster.rolecall("sandbox", "node", "reconnect", node)
        store.settle()
        keys = [f"local:{number}" for number in acknowledged.read().split()]
    assert keys and None not in store.lookup(keys).values()
    store.assert_whole()


def test_the_instance_of_a_lost_node_is_replaced_after_the_grace_time(store, cluster, writing):
    store.edit(healing={"nodeGraceSeconds": 5})
    store.settle()
    old = store.primary()
    node = node_of(store, old)
    with writing(store, pause=FAILOVER_SECONDS, timeout=2):
        cluster.rolecall("sandbox", "node", "stop", node)
        eventually(lambda: old not in store.pods(), timeout=180)
        store.settle()
    assert node not in {pod["host"] for pod in store.pods().values()}
    store.assert_whole()
    cluster.rolecall("sandbox", "node", "start", node)


def test_a_drain_of_the_node_of_the_primary_loses_no_commit(store, cluster, writing):
    node = node_of(store, store.primary())
    with writing(store):
        cluster.kubectl("drain", node, "--delete-emptydir-data", "--pod-selector=app.kubernetes.io/instance=shop")
        eventually(lambda: "PodMoved" in store.reasons())
        store.settle()
    cluster.kubectl("uncordon", node)
    assert node not in {pod["host"] for pod in store.pods().values()}
    store.assert_whole()
