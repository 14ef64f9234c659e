import pytest

from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def store(create):
    return create("cache", version="7.4.7")


def scale(store, writing, **spec):
    with writing(store):
        store.edit(**spec)
        status = store.wait_for(timeout=400)["status"]
    store.assert_whole()
    pods = [node["pod"] for shard in status["shards"] for node in shard["nodes"]]
    eventually(
        lambda: (
            sorted(store.uids("persistentvolumeclaims")) == sorted(f"PersistentVolumeClaim/data-{pod}" for pod in pods)
        )
    )
    return [len(shard["nodes"]) for shard in status["shards"]]


def moved(store):
    events = [event for event in store.namespace.events(store.resource) if event["reason"] == "SlotsMoved"]
    return sum(int(event["message"].split()[1]) * event["count"] for event in events), {
        event["message"].split()[-2] for event in events
    }


def slots_of_the_fourth(store):
    return sum(shard["slotCount"] for shard in store.namespace.get(store.resource)["status"]["shards"][3:])


def test_three_shards_become_six_and_three_again(store, writing):
    """OT-CONTAINER-KIT/redis-operator 846 and 1334."""
    assert scale(store, writing, shards=6) == [2] * 6
    count, methods = moved(store)
    assert count in (8191, 8192) and methods == {"classic"}
    assert scale(store, writing, shards=3) == [2] * 3
    assert moved(store)[0] == 2 * count


def test_a_half_moved_slot_is_finished_before_scaling_in(store, operator, writing):
    """OT-CONTAINER-KIT/redis-operator pull 1647, bitnami/charts 7579."""
    assert scale(store, writing, shards=4) == [2] * 4
    assert [shard["slotCount"] for shard in store.namespace.get(store.resource)["status"]["shards"]] == [4096] * 4
    nodes, (source, target, third, _) = store.nodes(), store.masters()
    keys = {"{b}1": "one", "{b}2": "two"}  # slot 3300, of the first shard
    store.ask(write=keys)
    with operator.away():
        store.cli(target, "cluster", "setslot", "3300", "importing", nodes[source]["id"])
        store.cli(source, "cluster", "setslot", "3300", "migrating", nodes[target]["id"])
        address = store.namespace.get(f"pod/{target}")["status"]["podIP"]
        login = ("auth2", "default", store.secret("auth", "password"))
        assert store.cli(source, "migrate", address, "6379", "{b}1", "0", "5000", *login) == "OK"
        replica = third[:-1] + str(1 - int(third[-1]))
        store.cli(replica, "cluster", "failover")
        eventually(lambda: store.cli(replica, "role").startswith("master"))
        store.edit(shards=3)
    store.wait_for(timeout=400)
    store.assert_whole()
    assert store.ask(read=list(keys))["values"] == list(keys.values()) and "SlotsRepaired" in store.reasons()


def test_a_master_that_is_deleted_in_the_middle_of_a_move_waits_for_it(store, writing):
    masters = store.masters()
    with writing(store):
        store.edit(shards=4)
        eventually(lambda: "[" in store.cli(masters[0], "cluster", "nodes") or slots_of_the_fourth(store))
        store.delete_pods(masters[0])
        store.settle()
    eventually(store.assert_whole)


def test_a_shrink_that_would_not_fit_is_refused(store, writing):
    """OT-CONTAINER-KIT/redis-operator 1334."""
    scale(store, writing, shards=4, config={"maxmemory": "24mb"})
    bulk = {f"bulk:{number}": "x" * 16_000 for number in range(4300)}
    store.ask(write=bulk)
    before = store.uids("pods")
    store.edit(shards=3)
    assert "spec.shards" in store.message("Stalled", reason="InsufficientMemory")
    assert store.uids("pods") == before
    scale(store, writing, config={"maxmemory": "64mb"})
    assert store.ask(read=list(bulk)[::40])["values"] == list(bulk.values())[::40]


def test_replicas_go_up_and_down_to_none(store, writing):
    for replicas in (2, 0, 1):
        assert scale(store, writing, replicasPerShard=replicas) == [replicas + 1] * 3
    store.namespace.kubectl("delete", store.resource)


@pytest.mark.parametrize(("engine", "version"), [("redis", "8.8.0"), ("valkey", "9.1.0")])
def test_atomic_migration_with_a_spec_that_keeps_changing(create, writing, engine, version):
    """valkey-io/valkey-operator 305."""
    store = create(engine, engine=engine, version=version)
    with writing(store):
        store.edit(shards=5)
        eventually(lambda: "SlotsMoved" in store.reasons(), timeout=300)
        store.edit(shards=3)
        eventually(lambda: "PodsRemoved" in store.reasons(), timeout=300)
    assert scale(store, writing, shards=4) == [2] * 4
    assert moved(store)[1] == {"atomic"}
    store.namespace.kubectl("delete", store.resource)
