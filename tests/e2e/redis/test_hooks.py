"""The hooks for a failover, a replacement, a removal, a restore and becoming Stalled, on a real Redis Cluster."""

import pytest

from tests.support import hooks
from tests.support.redis_cluster import Store
from tests.support.store_fixtures import Operators
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def operator(start_module_operator, module_namespace, tmp_path_factory):
    hooks.refuse(module_namespace)
    overlay = hooks.write(tmp_path_factory.mktemp("overlay"), "rediscluster")
    return Operators(lambda **options: start_module_operator(f"--overlay={overlay}", **options))


@pytest.fixture(scope="module")
def store(create):
    store = create("cache")
    assert "HookRan" not in store.reasons()
    return store


def calls(store, name):
    return hooks.calls(store.namespace, store.resource, name)


def replica_of_shard_0(store):
    return next(pod for pod, node in store.nodes().items() if node["role"] == "replica")


def test_a_failover_by_redis_itself_is_announced_and_the_one_back_waits_for_its_hook(store):
    hooks.refuse(store.namespace, "before_failover")
    old, new = store.masters()[0], replica_of_shard_0(store)
    store.delete_pods(old)
    assert hooks.await_calls(store, "after_failover") == [{"from": old, "to": new}]
    assert store.messages("MasterChanged") == [f"{new} is now master in place of {old}."]
    assert "before_failover failed" in store.message(status="False", reason="HookFailed")  # to spread the masters again
    assert store.masters()[0] == new
    hooks.refuse(store.namespace)
    store.settle()
    assert calls(store, "before_failover") == calls(store, "after_failover")[1:] == [{"from": new, "to": old}]
    assert not calls(store, "after_replace_member")
    store.assert_whole()


def test_a_new_volume_is_a_replacement(store):
    pod = replica_of_shard_0(store)
    store.namespace.kubectl("delete", "pvc", "--wait=false", f"data-{pod}")
    assert hooks.await_calls(store, "after_replace_member") == [{"member": pod, "replacement": pod}]
    assert calls(store, "before_replace_member") == [{"member": pod}]
    store.settle()
    store.assert_whole()


def test_each_time_that_it_becomes_stalled_the_hook_runs_once(store):
    for count in (1, 2):
        store.edit(config={"no-such-setting": "1"})
        assert "no-such-setting" in hooks.await_calls(store, "after_stalled", count)[-1]["message"]
        store.edit(config=None)
        store.wait_for()
        assert len(calls(store, "after_stalled")) == count


def test_a_removal_waits_for_its_hook(store):
    hooks.refuse(store.namespace, "before_remove_member")
    before = store.uids("pods")
    store.edit(replicasPerShard=0)
    assert "before_remove_member failed" in store.message(status="False", reason="HookFailed")
    assert store.uids("pods") == before
    hooks.refuse(store.namespace)
    removed = [{"member": f"cache-shard-{shard}-1"} for shard in range(3)]
    assert hooks.await_calls(store, "after_remove_member", 3) == removed
    assert sorted(calls(store, "before_remove_member"), key=str) == removed
    store.settle()
    store.assert_whole()


def test_a_restore_waits_for_its_hook_and_is_announced_once_clients_are_served(store):
    store.back_up("first")
    hooks.refuse(store.namespace, "before_restore")
    copy = Store(store.namespace, "copy")
    copy.apply(resources={"requests": {"cpu": "10m"}}, replicasPerShard=0, restoreFrom={"backup": "first"})
    assert "before_restore failed" in copy.message(status="False", reason="HookFailed", timeout=300)
    hooks.refuse(store.namespace)
    (call,) = hooks.await_calls(copy, "after_restore")
    assert (call["result"]["phase"], call["result"]["keys"]) == ("Completed", 500)
    assert calls(copy, "before_restore") == [{"source": "the backup first"}]
    copy.wait_for()
    eventually(copy.assert_whole)  # until kube-proxy has the Service
    for each in (store, copy):
        each.remove()
