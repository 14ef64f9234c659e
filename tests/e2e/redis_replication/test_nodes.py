"""These tests stop nodes of the sandbox, so nothing else can use it meanwhile."""

import pytest

from tests.support.redis_replication import IN_FLIGHT, Replicated
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

# Writes over one connection from inside the primary's pod, and logs the time of each acknowledgement.
LOCAL_WRITER = """
export REDISCLI_AUTH=$(cat /run/rolecall/operator-password)
timeout 100 redis-cli --user rolecall-operator -r 1000 -i 0.1 \\
    eval "redis.call('incr', 'local') return redis.call('time')[1]" 0 > /data/acknowledged 2>&1 &
"""


@pytest.fixture(scope="module")
def store(restricted, cluster):
    yield Replicated(restricted, "queue").create()
    cluster.rolecall("sandbox", "up")


def node_of(store, pod):
    return store.pods()[pod]["host"]


def test_a_primary_that_is_cut_off_stops_its_writes_and_is_replaced(store, cluster, writing):
    old = store.primary()
    node, uid = node_of(store, old), store.uids("pods")[f"Pod/{old}"]
    store.namespace.kubectl("exec", old, "--", "sh", "-c", LOCAL_WRITER)
    with writing(store, planned=False, timeout=2) as traffic:
        cluster.rolecall("sandbox", "node", "cut", node)
        info = store.info(store.replicas()[0], "default")
        cut_at = int(info["server_time_usec"]) // 10**6 - int(info["master_last_io_seconds_ago"])
        eventually(lambda: store.primary() not in (None, old))
        eventually(lambda: "PrimaryFenced" in store.reasons())
        cluster.rolecall("sandbox", "node", "reconnect", node)
        store.settle()
    assert len(traffic.outcome.lost) <= IN_FLIGHT and traffic.outcome.longest_pause < 15
    assert store.uids("pods")[f"Pod/{old}"] != uid
    lines = store.namespace.kubectl("exec", old, "--", "cat", "/data/acknowledged").stdout.split()
    last = max(int(line) for line in lines if line.isdigit() and len(line) == 10)
    print(f"FIGURES the cut-off primary acknowledged its last write {last - cut_at:.0f} s after its last ping")
    assert last - cut_at <= 5 + 1  # It pings once a second.
    store.assert_whole()


def test_the_pod_of_a_lost_node_is_replaced_after_the_grace_time(store, cluster, writing):
    store.edit(healing={"nodeGraceSeconds": 5})
    store.settle()
    node = node_of(store, store.primary())
    with writing(store, planned=False, timeout=2) as traffic:
        cluster.rolecall("sandbox", "node", "stop", node)
        eventually(lambda: "PodReplaced" in store.reasons(), timeout=180)
        store.settle()
    assert traffic.outcome.longest_pause < 15 and node not in {pod["host"] for pod in store.pods().values()}
    store.assert_whole()
    cluster.rolecall("sandbox", "node", "start", node)


def test_a_drain_of_the_node_of_the_primary_loses_no_write(store, cluster, writing):
    node = node_of(store, store.primary())
    with writing(store):
        cluster.kubectl("drain", node, "--delete-emptydir-data", "--pod-selector=app.kubernetes.io/instance=queue")
        eventually(lambda: "PodMoved" in store.reasons())
        store.settle()
    cluster.kubectl("uncordon", node)
    assert node not in {pod["host"] for pod in store.pods().values()}
    store.assert_whole()


def test_a_primary_whose_pvc_is_deleted_while_its_replica_is_lost_is_saved_as_status_says(store, cluster):
    old, node = store.primary(), node_of(store, store.replicas()[0])
    cluster.rolecall("sandbox", "node", "stop", node)
    store.namespace.kubectl("delete", f"pvc/data-{old}", "--wait=false")
    assert "--replicas=3" in store.message("Stalled", reason="VolumeDeleted")
    store.namespace.kubectl("scale", store.resource, "--replicas=3")
    eventually(lambda: store.primary() == "queue-redis-2")
    cluster.rolecall("sandbox", "node", "start", node)
    store.settle()
    store.assert_whole()
