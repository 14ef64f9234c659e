"""Failures that users have reported of other MySQL operators. The tests take one cluster through them in order."""

import signal
import threading

import pytest

from tests.support.mysql_cluster import VERSION, Mysql
from tests.support.processes import frozen, signal_server
from tests.support.store import DATA
from tests.support.waiting import eventually

slow = pytest.mark.slow
FAILOVER_SECONDS = 60  # The benchmark measures it.


@pytest.fixture(scope="module")
def store(restricted):
    store = Mysql(restricted, "shop")
    store.apply(version=VERSION, **store.small)
    store.wait_for()
    yield store
    store.remove()


def crash(store, pod):
    assert signal_server(store.uids("pods")[f"Pod/{pod}"], signal.SIGKILL)


def replace_primary(store):
    """Freezes the primary until another has taken over, and returns its name."""
    old = store.primary()
    with frozen(store, old):
        eventually(lambda: store.primary() not in (None, old))
    return old


def commit_that_waits(store, statement):
    """Starts a commit on the primary while no replica receives. Returns a thread, and a list for the client's result."""
    primary, results = store.primary(), []
    thread = threading.Thread(target=lambda: results.append(store.ask(statement, timeout=120, check=False)))
    thread.start()
    waiting = "SELECT COUNT(*) FROM performance_schema.processlist WHERE state LIKE '%semi-sync ACK%'"
    eventually(lambda: store.sql(primary, waiting) == "1")
    return thread, results


def stop_receivers(store):
    for pod in store.replicas():
        store.sql(pod, "STOP REPLICA IO_THREAD")


@slow
def test_a_cluster_without_data_fails_over_twice_in_a_row(store):
    """cybozu-go/moco 370: the replicas have received nothing."""
    replace_primary(store)
    store.settle()
    replace_primary(store)
    store.settle()
    assert "keptVolumes" not in store.status()


def test_replicas_go_on_from_the_right_place_after_a_switchover_and_a_crash(store, writing):
    """mariadb-operator 1616. And kubeblocks-addons 3274: a restart right after a switchover leaves one history."""
    eventually(lambda: store.write(DATA) or True)
    old = store.primary()
    with writing(store):
        store.namespace.rolecall("failover", store.resource)
        assert store.namespace.rolecall("shell", store.resource, "--", "-Ne", "SELECT @@read_only").stdout == "0\n"
    assert store.primary() != old and store.ask("SELECT @@hostname, @@read_only") == [[store.primary(), 0]]
    with writing(store, pause=FAILOVER_SECONDS):
        crash(store, old := store.primary())
        eventually(lambda: store.primary() not in (None, old))
    store.settle()
    store.assert_whole()


@slow
def test_the_operator_uses_up_no_transaction_id(store):
    """mariadb-operator 1709: its own statements took the IDs that a replay needed."""
    before = store.sql(store.primary(), "SELECT @@global.gtid_executed")
    store.delete_pods(store.replicas()[0], volumes=True)
    store.settle()
    store.namespace.rolecall("restart", store.resource)
    store.settle()
    assert {store.sql(pod, "SELECT @@global.gtid_executed") for pod in store.pods()} == {before}


@slow
def test_a_switchover_that_cannot_finish_leaves_the_primary_serving(store):
    """mariadb-operator 1499."""
    old, stuck = store.primary(), store.replicas()[0]
    lock = "FLUSH TABLES WITH READ LOCK; DO SLEEP(25)"
    holder = threading.Thread(target=store.sql, args=(stuck, lock))
    holder.start()
    sleeping = "SELECT COUNT(*) FROM performance_schema.processlist WHERE state = 'User sleep'"
    eventually(lambda: store.sql(stuck, sleeping) == "1")
    store.write({"during": "the lock"})
    store.namespace.kubectl("annotate", "--overwrite", store.resource, f"rolecall.dev/failover={stuck}")
    eventually(lambda: f"{stuck} is too far behind" in store.message(status="False"))
    store.write({"after": "the attempt"})
    assert store.primary() == old
    holder.join()
    eventually(lambda: store.primary() == stuck)
    store.settle()
    assert store.lookup(["during", "after"]) == {"during": "the lock", "after": "the attempt"}


@slow
def test_a_commit_that_waits_for_ever_holds_up_no_failover_and_does_not_spread(store, operator):
    """cybozu-go/moco 813, and 801: the old primary must not serve reads before its history has been compared."""
    old, readers = store.primary(), set()
    with operator.away():
        stop_receivers(store)
        client, results = commit_that_waits(store, "INSERT INTO test.pairs VALUES ('unacknowledged', '')")
        signal_server(store.uids("pods")[f"Pod/{old}"], signal.SIGSTOP)

    def is_replaced():
        readers.update(store.endpoints("-replicas"))
        return old not in store.pods() and store.is_ready()

    eventually(is_replaced, timeout=180)
    client.join()
    assert results[0].returncode != 0 and old not in readers
    assert f"data-{old}" in [each["name"] for each in store.status()["keptVolumes"] if each["until"]]
    assert store.lookup(["unacknowledged"]) == {"unacknowledged": None}
    store.settle()
    store.assert_whole()


@slow
def test_a_primary_that_is_stopped_acknowledges_no_commit_that_waits(store, operator):
    """MySQL's own shutdown does acknowledge it."""
    with operator.away():
        stop_receivers(store)
        client, results = commit_that_waits(store, "INSERT INTO test.pairs VALUES ('at shutdown', '')")
        store.delete_pods(store.primary())
        client.join()
    assert "Lost connection" in results[0].stderr
    store.settle()
    store.assert_whole()


@slow
def test_a_waiting_change_of_accounts_that_locks_out_every_login_is_failed_over(store, operator):
    """It holds the lock on the accounts, so no replica can log in to acknowledge it."""
    old = store.primary()
    with operator.away():
        stop_receivers(store)
        client = threading.Thread(target=store.ask, args=("CREATE USER late",), kwargs={"check": False, "timeout": 120})
        client.start()
        eventually(lambda: store.ask("DO 0", timeout=2, check=False).returncode)
    eventually(lambda: store.primary() not in (None, old))
    client.join()
    store.settle()
    store.assert_whole()


@slow
def test_it_returns_from_a_full_outage_although_one_pod_does_not(store, operator, writing):
    """percona-server-mysql-operator 1393."""
    absent, uids = store.replicas()[0], store.uids("pods")
    with writing(store, planned=False) as traffic, frozen(store, absent):
        with operator.away():
            for pod in store.pods().keys() - {absent}:
                crash(store, pod)
        eventually(lambda: store.write({"after": "the outage"}) or True)
    assert not traffic.outcome.lost
    store.settle()
    with writing(store, planned=False) as traffic:
        with operator.away():
            for pod in store.pods():
                crash(store, pod)
        eventually(lambda: store.write({"after": "the second"}) or True)
    assert not traffic.outcome.lost and uids[f"Pod/{absent}"] in store.uids("pods").values()
    store.settle()
    store.assert_whole()
