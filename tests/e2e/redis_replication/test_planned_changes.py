"""A planned change of a Redis loses no write, pauses clients briefly, and shows them no error but a closed connection."""

import contextlib

import pytest

from tests.support.redis_replication import Replicated
from tests.support.store import DATA
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def store(restricted):
    store = Replicated(restricted, "queue").create(version="7.4.7", config={"databases": 32})
    store.ask(write=DATA, db=31)
    return store


@pytest.fixture
def undisturbed(writing):
    @contextlib.contextmanager
    def undisturbed(store):
        with writing(store) as traffic:
            yield
            store.settle()
        kinds = {error.partition(":")[0] for error in traffic.outcome.errors}
        assert kinds <= {"ConnectionError", "TimeoutError"}, traffic.outcome
        store.assert_whole()
        store.assert_whole(db=31)

    return undisturbed


def test_the_services_lead_to_the_primary_and_to_its_replica(store):
    assert store.namespace.get(store.resource)["spec"]["instances"] == 2
    store.assert_whole()
    eventually(lambda: store.ask(service="-replicas") == {"values": list(DATA.values()), "role": "slave"})
    assert store.ask(password="wrong", check=False).returncode != 0
    assert store.secret("connection", "uri").startswith("redis://")


def test_the_databases_cannot_become_fewer(store):
    """A server would replay the writes of database 31 into the one that was selected before."""
    store.edit(config={"databases": None})
    assert "Set it to 32" in store.message("Stalled", reason="InvalidSpec")
    assert 'databases "32"' in store.namespace.get("configmap/queue-redis-config")["data"]["redis.conf"]
    store.edit(config={"databases": 32})
    store.wait_for()


def test_an_upgrade_restarts_the_replica_and_then_hands_over(store, undisturbed):
    before = store.primary()
    with undisturbed(store):
        store.edit(version="8.8.0")
    assert store.status()["version"] == "8.8.0" and store.primary() != before
    assert [message.split()[1] for message in store.messages("Restarting")] == ["replica", "replica"]


def test_an_evicted_primary_hands_over_before_it_stops(store, undisturbed):
    before = store.primary()
    with undisturbed(store):
        store.delete_pods(before)
    assert store.primary() != before


@pytest.mark.slow
def test_a_requested_failover_needs_no_full_sync_and_stays(store, undisturbed, operator):
    store.edit(instances=3)
    store.settle()
    wanted = store.replicas()[-1]
    with undisturbed(store):
        store.namespace.rolecall("failover", store.resource, "--to", wanted)
    assert store.info(wanted, "stats")["sync_full"] == "0"
    operator.current.run_once_more(store.resource)
    assert store.primary() == wanted == "queue-redis-2"


@pytest.mark.slow
def test_a_scale_in_moves_the_primary_to_a_pod_that_stays(store, undisturbed):
    with undisturbed(store):
        store.namespace.kubectl("scale", store.resource, "--replicas=1")
    assert store.primary() == "queue-redis-0"
    eventually(lambda: list(store.children("pvc")) == ["PersistentVolumeClaim/data-queue-redis-0"])
    assert store.ask(service="-replicas")["values"] == list(DATA.values())


@pytest.mark.slow
def test_the_deleted_pvc_of_an_only_pod_is_replaced_through_a_temporary_replica(store, undisturbed):
    before = store.uids("pvc")
    with undisturbed(store):
        store.namespace.kubectl("delete", "pvc", "data-queue-redis-0", "--wait=false")
        eventually(lambda: store.uids("pvc").keys() == before.keys() and store.uids("pvc") != before, timeout=180)


@pytest.mark.slow
def test_killing_the_operator_during_a_roll_loses_no_write(store, writing, operator):
    store.edit(instances=2)
    store.settle()
    with writing(store, planned=False) as traffic:
        store.edit(config={"io-threads": 2})
        assert operator.kill_until_ready(store, seed=20) > 3
        store.settle()
    assert not traffic.outcome.lost


@pytest.mark.slow
def test_a_backup_is_restored_with_all_its_databases_or_refused_before_a_pod_starts(store, restricted):
    store.back_up("all")
    copy = Replicated(restricted, "copy")
    copy.apply(**copy.small, instances=1, restoreFrom={"backup": "all"})
    assert "to 32 or more" in copy.message("Stalled", reason="RestoreFailed") and not copy.children("pods")
    copy.edit(config={"databases": 32})
    copy.wait_for()
    copy.assert_whole(db=31)
