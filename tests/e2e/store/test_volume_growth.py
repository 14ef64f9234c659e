"""spec.storage.maxSize, with small declared sizes against real data. The sandbox's volumes are never really full."""

import os
import uuid

import pytest

from tests.support.cluster import condition
from tests.support.etcd_cluster import KEYS, Etcd
from tests.support.recreating import recreate
from tests.support.redis_replication import Replicated
from tests.support.store import resource
from tests.support.waiting import eventually

MIB = 2**20


def sizes(store):
    return {
        pvc["status"].get("capacity", {}).get("storage") for pvc in store.children("persistentvolumeclaims").values()
    }


def await_size(store, size):
    eventually(lambda: sizes(store) == {size} and store.is_ready() and store.status()["volumeSize"] == size, 300)


def room(store, reason, status="True"):
    return condition(store.wait_for("VolumesHaveRoom", status, reason), "VolumesHaveRoom")["message"]


def fill(store, mebibytes):
    """Writes until etcd's database has this size. Large values would make it grow in leaps."""
    for _ in range(40):
        if store.ask("endpoint", "status")[0]["Status"]["dbSize"] >= mebibytes * MIB:
            return
        store.put({f"bulk:{uuid.uuid4()}": "x" * 3000 for _ in range(100)})
    raise AssertionError("the database did not grow")


def test_etcd_gets_larger_volumes_and_a_larger_quota_before_it_refuses_a_write(create_etcd):
    store = create_etcd("one", size=1, storage={"size": "32Mi", "maxSize": "48Mi"})
    assert room(store, "EnoughRoom") == "The volumes have 32Mi each, and may grow to 48Mi."
    fill(store, 6.5)  # of a quota of 8 MiB
    await_size(store, "48Mi")
    eventually(lambda: str(12 * MIB) in str(store.namespace.get("pod/one-etcd-0-0")) and store.is_ready())
    assert "one-etcd-0-0 needs" in store.messages("VolumesGrown")[0]
    eventually(lambda: store.read() == KEYS)
    fill(store, 9.7)
    assert "spec.storage.maxSize is 48Mi" in room(store, "AtMaxSize", "False")
    assert "spec.storage.maxSize is 48Mi" in store.message() and "AtMaxSize" in store.reasons()
    assert (
        store.namespace.get(store.resource)["metadata"]["generation"] == 1 and not store.etcdctl("alarm", "list").stdout
    )
    store.remove()


@pytest.mark.slow
def test_etcd_recovers_from_a_burst_that_fills_its_quota_and_a_new_member_gets_the_grown_size(create_etcd, operator):
    store = create_etcd("three", storage={"size": "64Mi", "maxSize": "1Gi"})
    with operator.away():
        writes = (store.etcdctl("put", f"bulk:{number}", input="x" * MIB, check=False) for number in range(30))
        assert any("space exceeded" in each.stderr for each in writes)
    eventually(lambda: "AlarmDisarmed" in store.reasons(), timeout=300)
    store.settle()
    store.put(KEYS)
    grown = store.status()["volumeSize"]
    assert sizes(store) == {grown} != {"64Mi"}
    lost = store.followers()[0]
    store.edit(storage={"maxSize": None})
    store.delete_pods(lost, volumes=True)
    store.settle(without=[lost])
    assert sizes(store) == {grown} and store.read() == KEYS
    assert "volumeSize" not in store.status() and not condition(store.namespace.get(store.resource), "VolumesHaveRoom")
    store.remove()


@pytest.mark.slow
def test_redis_volumes_grow_with_no_restart_and_later_ones_get_that_size(create, operator):
    store = create("cache", storage={"size": "16Mi", "maxSize": "40Mi"})
    room(store, "EnoughRoom")
    pods = store.uids("pods")
    store.ask(write={f"{{a}}{number}": os.urandom(8000).hex() for number in range(300)})  # 4.6 MiB in one shard
    eventually(lambda: "VolumesGrown" in store.reasons())
    assert any("the check usage" in cause for cause in operator.current.started(store.name))
    size = eventually(lambda: store.is_ready() and room(store, "EnoughRoom") and store.status()["volumeSize"])
    assert sizes(store) == {size} != {"16Mi"} and store.uids("pods") == pods

    store.delete_pods(next(pod for pod, node in store.nodes().items() if node["role"] == "replica"), volumes=True)
    store.settle()
    await_size(store, size)
    recreate(store.namespace, store.resource, annotations=False)
    store.edit(shards=4)
    await_size(store, size)
    assert len(store.children("persistentvolumeclaims")) == 8
    store.assert_whole()

    store.back_up("first")
    backups = store.namespace.get("persistentvolumeclaim/cache-redis-backups")
    assert backups["spec"]["resources"]["requests"]["storage"] == f"{4 * int(size.removesuffix('Mi'))}Mi"
    store.remove()


@pytest.mark.slow
def test_the_volumes_of_a_primary_and_its_replicas_grow(restricted, operator):
    store = Replicated(restricted, "queue").create(storage={"size": "16Mi", "maxSize": "64Mi"})
    room(store, "EnoughRoom")
    pods = store.uids("pods")
    store.ask(write={f"bulk:{number}": os.urandom(8000).hex() for number in range(300)})
    eventually(lambda: "VolumesGrown" in store.reasons())
    assert any("the check usage" in cause for cause in operator.current.started(store.name))
    size = eventually(lambda: store.is_ready() and room(store, "EnoughRoom") and store.status()["volumeSize"])
    assert sizes(store) == {size} != {"16Mi"} and store.uids("pods") == pods
    store.edit(instances=3)
    await_size(store, size)
    assert len(store.children("persistentvolumeclaims")) == 3
    store.assert_whole()
    store.remove()


@pytest.mark.slow
def test_a_restore_in_place_keeps_the_chosen_shards_and_volume_size(create):
    sized = {"storage": {"size": "16Mi", "maxSize": "24Mi"}, "autoscaling": {"maxShards": 4, "memoryPercent": 40}}
    store = create("again", replicasPerShard=0, config={"maxmemory": "24mb"}, **sized)
    bulk = {f"bulk:{number}": os.urandom(8000).hex() for number in range(1500)}
    store.ask(write=bulk)
    eventually(lambda: store.status()["readyShards"] == 4, timeout=300)
    await_size(store, "24Mi")
    store.back_up("of-four")
    old = set(store.uids("persistentvolumeclaims").values())
    store.namespace.apply(resource("RedisRestore", "back", {"cluster": store.name, "backup": "of-four", "force": True}))
    store.namespace.wait_for("redisrestore/back", timeout=300)
    eventually(lambda: not old & set(store.uids("persistentvolumeclaims").values()))
    await_size(store, "24Mi")
    assert len(store.children("persistentvolumeclaims")) == store.status()["desiredShards"] == 4
    assert store.ask(read=list(bulk)[::20])["values"] == list(bulk.values())[::20]
    store.remove()


@pytest.mark.slow
def test_a_storage_class_that_cannot_expand_is_named_at_once(restricted, request):
    name, standard = f"fixed-{restricted.name}", restricted.get("storageclass/standard")
    fixed = {key: standard[key] for key in ("provisioner", "volumeBindingMode")}
    restricted.apply({"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": name}} | fixed)
    request.addfinalizer(lambda: restricted.kubectl("delete", "storageclass", name))
    store = Etcd(restricted, "fixed")
    storage = {"size": "32Mi", "maxSize": "1Gi", "storageClassName": name}
    store.apply(**store.small, version="3.5.30", size=1, storage=storage)
    assert "Set allowVolumeExpansion" in store.message("Stalled", reason="PartlyApplied")
    eventually(lambda: store.put(KEYS) or True)
    fill(store, 6.5)
    store.edit(storage={"maxSize": "2Gi"})
    room(store, "CannotExpand", "False")
    assert sizes(store) == {store.status()["volumeSize"]} == {"32Mi"} and len(store.messages("CannotExpand")) == 1
    restricted.patch(f"storageclass/{name}", {"allowVolumeExpansion": True})
    await_size(store, "48Mi")
    store.remove()
