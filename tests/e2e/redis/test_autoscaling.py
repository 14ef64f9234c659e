"""spec.autoscaling on a real Redis Cluster. Only a client's writes start the changes: no test asks for a run."""

import pytest

from tests.support import hooks
from tests.support.cluster import condition
from tests.support.recreating import recreate
from tests.support.store_fixtures import Operators
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

BULK = {f"bulk:{number}": "x" * 16_000 for number in range(3200)}  # with the servers' own, 80% of three masters
MORE = {f"more:{number}": "x" * 16_000 for number in range(1000)}


@pytest.fixture(scope="module")
def operator(start_module_operator, module_namespace, tmp_path_factory):
    hooks.refuse(module_namespace)
    overlay = hooks.write(tmp_path_factory.mktemp("overlay"), "rediscluster", ("before_scale", "after_scale"))
    return Operators(lambda **options: start_module_operator(f"--overlay={overlay}", **options))


@pytest.fixture(scope="module")
def store(create):
    return create("cache", config={"maxmemory": "24mb"}, autoscaling={"maxShards": 4, "scaleInAfter": "5s"})


def autoscaling(store, reason, status="True"):
    return condition(store.wait_for("Autoscaling", status, reason, timeout=300), "Autoscaling")["message"]


def await_shards(store, count):
    eventually(lambda: len(store.status().get("shards", [])) == count and store.is_ready(), timeout=300)
    assert store.status()["desiredShards"] == store.status()["currentShards"] == count
    assert store.namespace.get(store.resource)["spec"]["shards"] == 3


def scale_hooks(store, name):
    calls = hooks.calls(store.namespace, store.resource, name)
    return [(call["from"]["shards"], call["to"]["shards"]) for call in calls]


def empty(store, keys):
    store.ask(write=dict.fromkeys(keys, ""))


def test_a_cache_is_left_alone_and_a_missing_limit_is_named(store):
    store.edit(config={"maxmemory": None})
    assert "spec.resources.limits.memory" in store.message("Stalled", reason="PartlyApplied")
    store.edit(config={"maxmemory": "24mb", "maxmemory-policy": "allkeys-lru"})
    store.wait_for()
    store.ask(write=BULK)
    store.edit(autoscaling={"maxShards": 5})
    assert "allkeys-lru is full by design" in store.message()
    assert store.status()["desiredShards"] == 3 and len(store.messages("EvictsKeys")) == 1


def test_a_plan_shows_the_shards_that_would_be_added(store, tmp_path):
    resource = store.namespace.get(store.resource)
    store.namespace.kubectl("annotate", store.resource, "rolecall.dev/paused=true")
    store.wait_for("Paused")
    for pod in store.nodes():
        store.cli(pod, "config", "set", "maxmemory-policy", "noeviction")
    store.edit(config={"maxmemory-policy": "noeviction"}, autoscaling={"maxShards": 4})
    shown = store.namespace.rolecall("plan", store.resource, cwd=tmp_path).stdout
    print(shown)
    assert "Scaling from 3 to 4 shards, because cache-shard-" in shown
    assert "Add 1 shard with 2 pods" in shown and "Move 4,096 slots" in shown
    assert store.status()["desiredShards"] == resource["status"]["desiredShards"] == 3
    empty(store, BULK)
    store.namespace.kubectl("annotate", store.resource, "rolecall.dev/paused-")
    autoscaling(store, "WithinLimits")


def test_a_change_that_a_hook_blocks_is_called_off_once_it_is_not_needed(store):
    hooks.refuse(store.namespace, "before_scale")
    store.ask(write=BULK)
    assert "autoscaling has chosen waits" in store.message(status="False", reason="HookFailed")
    assert len(store.children("statefulsets")) == 3
    empty(store, BULK)
    await_shards(store, 3)
    assert store.messages("ScalingCalledOff") == ["Staying at 3 shards, since 4 are no longer needed."]
    hooks.refuse(store.namespace)


def test_writes_add_a_shard_after_the_cooldown_and_up_to_the_maximum(store, operator, writing):
    store.ask(write=BULK)
    assert "Shards are added at" in autoscaling(store, "CoolingDown")
    assert "the check usage" in operator.current.started(store.name)[-1]
    with writing(store):
        store.edit(autoscaling={"cooldown": "5s"})
        await_shards(store, 4)
    store.assert_whole()
    assert store.ask(read=list(BULK)[::40])["values"] == list(BULK.values())[::40]
    eventually(lambda: scale_hooks(store, "before_scale") == scale_hooks(store, "after_scale") == [(3, 4)])
    store.ask(write=MORE)
    assert autoscaling(store, "AtMaxShards", "False") in store.message()
    assert "AtMaxShards" in store.reasons()


def test_the_size_survives_a_resource_that_is_created_again_from_git(store):
    pvcs = store.uids("persistentvolumeclaims")
    recreate(store.namespace, store.resource, annotations=False)
    await_shards(store, 4)
    assert store.uids("persistentvolumeclaims") == pvcs
    assert not {"SlotsMoved", "Autoscaled", "HookRan"} & set(store.reasons())


def test_without_autoscaling_spec_shards_counts_again_and_no_key_is_lost(store):
    store.settle()
    settings = store.namespace.get(store.resource)["spec"]["autoscaling"]
    store.edit(autoscaling=None)
    assert "spec.shards" in store.message("Stalled", reason="InsufficientMemory")
    assert not condition(store.namespace.get(store.resource), "Autoscaling")
    store.edit(autoscaling=settings)
    await_shards(store, 4)


def test_a_removal_that_cannot_be_carried_out_is_called_off(store):
    """A function library that differs between two masters keeps slots from moving."""
    first, *_, last = store.masters()
    for pod in (first, last):
        store.cli(
            pod, "function", "load", f"#!lua name=lib\nredis.register_function('f', function() return '{pod}' end)"
        )
    empty(store, BULK | MORE)
    assert "DefinitionsDiffer" in autoscaling(store, "ScaleInRefused", "False")
    await_shards(store, 4)
    store.cli(last, "function", "flush")


def test_a_shard_is_removed_once_memory_stays_low(store, writing):
    with writing(store):
        store.namespace.kubectl("scale", store.resource, "--replicas=4")
        eventually(lambda: len(store.status()["shards"]) == 3 and store.is_ready(), timeout=300)
    store.assert_whole()
    assert "Scaling from 4 to 3 shards, because no master uses 37.5% of maxmemory." in store.messages("Autoscaled")
    assert store.namespace.get(store.resource)["spec"]["shards"] == 4
    autoscaling(store, "WithinLimits")
