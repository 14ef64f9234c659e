"""Replicas that lag, diverge or lose their data, and commits that exist on only one of them."""

import signal
import threading

import pytest

from tests.support.cluster import condition
from tests.support.mysql_cluster import Mysql
from tests.support.processes import damage, frozen, signal_server
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def store(restricted):
    store = Mysql(restricted, "shop").create(healing={"maxLagSeconds": 5, "keepVolumeSeconds": 20})
    yield store
    store.remove()


def is_replaced(store, pod):
    return pod not in store.pods()


def test_a_replica_that_lags_leaves_its_service_and_returns(store):
    late, other = store.replicas()
    holder = threading.Thread(target=store.sql, args=(late, "FLUSH TABLES WITH READ LOCK; DO SLEEP(25)"))
    holder.start()
    eventually(lambda: store.write({"lag": "1"}) or store.endpoints("-replicas") == {other})
    assert late in store.message(status="False", reason="ReplicaLagging") and store.pods()[late]["lagSeconds"] > 5
    holder.join()
    eventually(lambda: store.endpoints("-replicas") == {late, other})
    store.settle()


def test_a_replica_with_an_errant_transaction_is_replaced_and_its_volume_is_kept_for_a_time(store, writing):
    errant = store.replicas()[0]
    with writing(store):
        store.sql(errant, "SET GLOBAL super_read_only = OFF; CREATE DATABASE mine; SET GLOBAL super_read_only = ON")
        (kept,) = eventually(lambda: store.status().get("keptVolumes"))
        assert kept["name"] == f"data-{errant}" and "that the primary lacks" in kept["reason"]
        assert kept["until"] in store.messages("InstanceReplaced")[-1] and store.namespace.get(f"pvc/data-{errant}")
        store.settle()
    assert all(not store.sql(pod, "SHOW DATABASES LIKE 'mine'") for pod in store.pods())
    eventually(lambda: not store.namespace.get(f"pvc/data-{errant}"))
    store.assert_whole()


def test_a_replica_whose_rows_were_changed_without_a_trace_is_replaced_when_that_shows(store):
    changed = store.replicas()[0]
    secretly = "SET sql_log_bin = 0; INSERT INTO test.pairs VALUES ('twice', 'private')"
    store.sql(changed, f"SET GLOBAL super_read_only = OFF; {secretly}; SET GLOBAL super_read_only = ON")
    store.ask("INSERT INTO test.pairs VALUES ('twice', 'public')")
    eventually(lambda: is_replaced(store, changed))
    store.settle()
    assert not [text for text in store.messages("Diverged") if "twice" in text]
    store.assert_whole()


def test_a_replica_that_is_behind_the_purged_logs_or_damaged_is_replaced(store, operator):
    late = store.replicas()[0]
    with operator.away():
        store.sql(late, "STOP REPLICA")
        store.write({"purged": "yes"})
        eventually(lambda: len(store.ask("SHOW REPLICAS")) == 1)
        store.ask("FLUSH BINARY LOGS", "DO SLEEP(2)", "PURGE BINARY LOGS BEFORE NOW()")
    eventually(lambda: is_replaced(store, late))
    store.settle()
    damage(store, "truncate -s 4096 data/mysql.ibd", damaged := store.replicas()[0])
    eventually(lambda: is_replaced(store, damaged))
    store.settle()
    store.assert_whole()


def test_the_waiting_for_replicas_is_turned_on_again(store):
    primary = store.primary()
    for edit in ("rpl_semi_sync_source_enabled = OFF", "rpl_semi_sync_source_timeout = 10", "sync_binlog = 0"):
        query = f"SELECT @@{edit.split()[0]}"
        before = store.sql(primary, query)
        store.sql(primary, f"SET GLOBAL {edit}")
        eventually(lambda query=query, before=before: store.sql(primary, query) == before)
    store.settle()


def test_a_commit_in_the_relay_log_of_one_restarted_replica_survives_the_loss_of_the_primary(store, operator):
    old, (other, holder) = store.primary(), store.replicas()
    with operator.away():
        store.sql(other, "STOP REPLICA IO_THREAD")
        store.sql(holder, "STOP REPLICA SQL_THREAD")
        store.write({"only": "in a relay log"})
        signal_server(store.uids("pods")[f"Pod/{holder}"], signal.SIGKILL)
        store.delete_pods(old, volumes=True, grace=0)
    eventually(lambda: store.primary() == holder)
    store.settle()
    assert store.lookup(["only"]) == {"only": "in a relay log"}
    store.assert_whole()


def test_a_transaction_that_was_cut_short_holds_up_no_failover(store):
    old, replicas = store.primary(), store.replicas()
    store.ask("CREATE TABLE test.big (n INT PRIMARY KEY AUTO_INCREMENT, b MEDIUMBLOB)")
    rows = (
        "INSERT INTO test.big (b) SELECT REPEAT('x', 4000) FROM test.pairs one, (SELECT 1 FROM test.pairs LIMIT 40) t"
    )
    client = threading.Thread(target=store.ask, args=(rows,), kwargs={"check": False, "timeout": 60})
    queueing = "SELECT QUEUEING_TRANSACTION FROM performance_schema.replication_connection_status"
    client.start()
    eventually(lambda: store.sql(replicas[0], queueing), interval=0.05)
    with frozen(store, old):
        eventually(lambda: store.primary() in replicas, timeout=30)
    client.join()
    store.settle()
    assert store.ask("SELECT COUNT(*) FROM test.big") == [[0]]
    store.assert_whole()


def test_it_waits_while_the_only_other_copy_of_a_commit_is_silent(store, operator):
    old, (other, holder) = store.primary(), store.replicas()
    with operator.away():
        store.sql(other, "STOP REPLICA IO_THREAD")
        store.write({"only": "on a frozen replica"})
        signal_server(uid := store.uids("pods")[f"Pod/{holder}"], signal.SIGSTOP)
        store.delete_pods(old, volumes=True, grace=0)
    try:
        eventually(
            lambda: f"may be only on {old}, {holder}" in store.message(status="False", reason="WaitingForPrimary")
        )
        assert condition(store.namespace.get(store.resource), "Available")["status"] == "False"
        assert store.sql(other, "SELECT @@super_read_only") == "1"
    finally:
        signal_server(uid, signal.SIGCONT)
    store.settle()
    assert store.lookup(["only"]) == {"only": "on a frozen replica"}


def test_after_the_loss_of_a_majority_only_a_person_lets_it_serve_again(store, operator):
    survivor = store.replicas()[0]
    with operator.away():
        store.delete_pods(*store.pods().keys() - {survivor}, volumes=True, grace=0)
    command = store.message("Stalled", reason="DataLost").split("`")[-2].split()
    assert store.sql(survivor, "SELECT @@super_read_only") == "1"
    store.namespace.cluster.kubectl(*command[1:])
    store.settle()
    assert store.primary() == survivor and "DataLossAccepted" in store.reasons()
    store.assert_whole()


def test_the_data_survives_the_deletion_of_every_pvc(store, writing):
    before = set(store.uids("persistentvolumeclaims").values())
    with writing(store, pause=60):
        store.namespace.kubectl("delete", "pvc", "--wait=false", *(f"data-{pod}" for pod in store.pods()))
        eventually(lambda: not before & set(store.uids("persistentvolumeclaims").values()), timeout=300)
        store.settle()
    store.assert_whole()
