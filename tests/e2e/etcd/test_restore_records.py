"""An EtcdRestore is carried out once, however often it and its cluster are created again."""

import pytest

from tests.support.cluster import condition
from tests.support.etcd_cluster import KEYS
from tests.support.recreating import RECORD, create, record_of, recreate, saved
from tests.support.store import resource
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

LATER = {f"key:later-{number}": "written after the restore" for number in range(50)}
OLD = ("etcdrestore/done", "etcdrestore/failed", "etcdrestore/interrupted")


@pytest.fixture(scope="module")
def store(create_etcd):
    store = create_etcd("store", size=1, tls={"enabled": False})
    store.back_up("first")
    return store


def phases(store, *restores):
    """The final phase of each restore. One that is created before its cluster is first Pending, and not Reconciling."""

    def final_phase(restore):
        status = store.namespace.wait_for(restore, "Reconciling", "False")["status"]
        assert status["phase"] != "Pending", status["message"]
        return status["phase"]

    return [eventually(lambda each=each: final_phase(each)) for each in restores]


def assert_holds(store, keys):
    store.wait_for()
    eventually(lambda: store.read() == keys)


def test_a_restore_goes_on_when_it_and_its_cluster_are_created_again_midway(store, operator):
    store.put(LATER)
    assert phases(store, store.restore("failed", pvc={"claimName": "store-etcd-backups"}, path="x", force=True)) == [
        "Failed"
    ]
    restore = store.restore("interrupted", backup="first", force=True)
    eventually(lambda: store.namespace.list("pvc", "app.kubernetes.io/component=restore"))
    with operator.away():  # the Job ends meanwhile, and its result goes with the cluster
        store.namespace.kubectl(
            "wait",
            "--for=condition=Complete",
            "jobs",
            "-l",
            "app.kubernetes.io/instance=store",
            check=False,
            timeout=60,
        )
        recreate(store.namespace, restore, store.resource, annotations=False)
    assert phases(store, restore) == ["Completed"]
    assert_holds(store, KEYS)


@pytest.mark.parametrize("annotations", [True, False], ids=["velero", "git"])
def test_old_restores_are_harmless(store, annotations):
    assert phases(store, store.restore("done", backup="first", force=True)) == ["Completed"]
    assert_holds(store, KEYS if annotations else KEYS | LATER)
    store.put(LATER)
    before = store.uids("persistentvolumeclaims"), store.status()["revisionFloor"]
    recreate(store.namespace, *OLD, store.resource, annotations=annotations)
    assert phases(store, *OLD) == ["Completed", "Failed", "Completed"]
    assert_holds(store, KEYS | LATER)
    assert (store.uids("persistentvolumeclaims"), store.status()["revisionFloor"]) == before


def test_objects_that_have_only_their_status_get_a_record(store, operator):
    """An operator from before the record annotation leaves objects like these."""
    with operator.away():
        store.namespace.kubectl("annotate", "etcdclusters,etcdrestores,etcdbackups,pvc", "--all", f"{RECORD}-")
    eventually(lambda: RECORD in str(store.namespace.get(store.resource)["metadata"]))
    eventually(lambda: len(record_of(store.namespace, store.resource).get("restores", {})) == len(OLD))
    recreate(store.namespace, *OLD, annotations=False)
    assert phases(store, *OLD) == ["Completed", "Failed", "Completed"]
    assert "is not run again" in condition(store.namespace.get(OLD[0]), "Ready")["message"]
    assert_holds(store, KEYS | LATER)


def test_a_new_restore_still_works_and_starts_above_every_revision(store):
    highest = store.revision()
    copy = saved(store.namespace.get("etcdrestore/done"))
    copy["metadata"]["name"] = "again"
    create(store.namespace, copy)
    assert phases(store, "etcdrestore/again") == ["Completed"]
    assert_holds(store, KEYS)
    assert store.revision() > highest


def test_a_cluster_that_starts_from_a_backup_is_not_overwritten_by_a_restore_from_git(store):
    store.put(LATER)
    store.back_up("second")
    spec = store.namespace.get(store.resource)["spec"] | {"restoreFrom": {"backup": "second"}}
    restore = saved(store.namespace.get("etcdrestore/done"), annotations=False)
    store.remove()
    store.namespace.kubectl("delete", "etcdrestores", "--all")
    create(store.namespace, restore, resource(store.KIND, store.name, spec))
    assert phases(store, "etcdrestore/done") == ["Failed"]
    assert_holds(store, KEYS | LATER)
    store.remove()


def test_an_upgrade_goes_on_when_the_cluster_is_created_again_midway(create_etcd, operator):
    store = create_etcd("upgraded", size=1, version="3.4.23", tls={"enabled": False})
    store.edit(version="3.5.16")
    eventually(lambda: store.backups("upgrade"))
    with operator.away():
        taken = store.backups("upgrade")
        recreate(store.namespace, *(f"etcdbackup/{name}" for name in taken), store.resource, annotations=False)
    assert store.wait_for()["status"]["version"] == "3.5.16"
    assert_holds(store, KEYS)
    assert [each["checksum"] for each in store.backups("upgrade").values()] == [
        each["checksum"] for each in taken.values()
    ]
    store.remove()
