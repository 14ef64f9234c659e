"""A restore that is blocked harms neither its cluster nor objects that belong to something else."""

import pytest

from tests.contract.kinds import EtcdContract, RedisContract
from tests.support.cluster import condition
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


def test_etcd_is_healed_while_a_quota_refuses_the_volume_of_a_restore(restricted):
    store = EtcdContract(restricted, "full").start()
    store.back_up("first")
    store.write({"later": "written after the backup"})
    restricted.kubectl("create", "quota", "claims", "--hard=persistentvolumeclaims=0")
    eventually(lambda: restricted.get("quota/claims").get("status"))
    restore = store.restore("back", backup="first", force=True)
    eventually(lambda: "quota" in condition(restricted.get(store.resource), "Ready")["message"])

    restricted.kubectl("delete", "statefulset/full-etcd-0", "--cascade=orphan")
    eventually(lambda: restricted.get("statefulset/full-etcd-0"))
    restricted.kubectl("delete", "quota/claims")
    restricted.kubectl("annotate", store.resource, "rolecall.dev/reconcile=now")
    restricted.wait_for(restore)
    store.assert_holds(store.DATA | {"later": None})
    store.remove()


def test_a_pod_template_cannot_make_an_etcd_restore_yield_an_empty_store(restricted):
    store = EtcdContract(restricted, "edited").start()
    store.back_up("before-edit")
    members = store.uids("pods")

    def change_restore(change):
        store.edit(backup={"podTemplate": {"spec": {"initContainers": [{"name": "restore"} | change]}}})

    change_restore({"$patch": "delete"})
    assert "removes restore from initContainers" in store.message("Stalled", reason="PartlyApplied")
    store.back_up("second")  # Its Job has no such container.

    change_restore({"command": ["/usr/local/bin/etcd", "--version"]})
    restore = store.restore("back-again", backup="before-edit", force=True)
    assert "The restored server is empty" in condition(restricted.wait_for(restore, "Stalled"), "Stalled")["message"]
    assert store.uids("pods").items() >= members.items()
    store.assert_holds(store.DATA)
    store.remove()


def test_a_redis_restore_leaves_a_job_of_the_same_name(restricted):
    source = RedisContract(restricted, "source").start()
    source.back_up("first")
    source.remove()
    pod = {"spec": {"restartPolicy": "Never", "containers": [{"name": "mine", "image": "busybox:1.37.0"}]}}
    job = {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "cache-redis-restore"}}
    restricted.apply(job | {"spec": {"suspend": True, "template": pod}})
    mine = restricted.get("job/cache-redis-restore")["metadata"]["uid"]

    store = RedisContract(restricted, "cache").declare(restoreFrom={"backup": "first"})
    eventually(
        lambda: "belongs to something else" in condition(restricted.get(store.resource), "Ready").get("message", "")
    )
    store.edit(restoreFrom=None)
    store.wait_for()
    metadata = restricted.get("job/cache-redis-restore")["metadata"]
    assert metadata["uid"] == mine and "deletionTimestamp" not in metadata
    store.remove()
