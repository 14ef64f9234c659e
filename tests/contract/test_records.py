"""Objects that are re-created over their old data, without status and with new UIDs, come back as they were."""

import pytest

from tests.support.cluster import condition
from tests.support.recreating import RECORD, create, empty_namespace, recreate, saved
from tests.support.waiting import eventually

pytestmark = [pytest.mark.contract, pytest.mark.store_kit]

LATER = {f"later:{number}": "written after the backup" for number in range(50)}
FACTS = ("formed", "clusterId", "dataVersion", "settled")


def facts(store):
    return {key: value for key, value in store.wait_for()["status"].items() if key in FACTS}


def result(namespace, backup):
    status = namespace.wait_for(backup)["status"]
    return {key: status[key] for key in ("time", "checksum", "location", "source")}


def test_a_namespace_that_is_created_again_over_its_volumes_comes_back_as_it_was(kind, namespace, start_operator):
    """Re-creates it twice: with all that Velero keeps (resources before their PVCs), and then from Git."""
    start_operator(inside=True, bound_everywhere=True)
    store = kind(namespace, "store").start(backup={"interval": "24h", "keep": 1})
    backup = store.ask_for_backup("by-hand")
    taken, known = result(namespace, backup), facts(store)
    plural, ours = store.BACKUP + "s", "app.kubernetes.io/managed-by=rolecall"
    (old,) = eventually(store.backups)
    scheduled = result(namespace, f"{plural}/{old}")
    store.write(LATER)

    def come_back(*manifests):
        empty_namespace(namespace)
        create(namespace, *manifests)
        assert facts(store) == known
        store.assert_holds(store.DATA | LATER)
        assert result(namespace, backup) == taken
        store.wait_for("BackupHealthy")

    rest = namespace.list("pvc,secrets,configmaps,services,statefulsets", ours)
    come_back(*map(saved, namespace.list(f"{plural},{store.KIND}") + rest))
    # Each backup searches the new PVC with a Job of its own, so this one may be Ready after the other.
    assert result(namespace, f"{plural}/{old}") == scheduled
    assert list(store.backups()) == [old]

    # Without its annotations, a resource cannot know that it ever had volumes. So the PVCs are created first.
    forgotten = saved(namespace.get(f"{plural}/{old}"), annotations=False)
    from_git = [saved(namespace.get(name), annotations=False) for name in (backup, store.resource)]
    come_back(*map(saved, namespace.list("pvc,secrets", ours)), *from_git)

    # The schedule has continued and pruned the old backup. Re-creating its object must not take a new backup.
    assert len(eventually(store.backups)) == 1
    create(namespace, forgotten)
    assert "its data is gone" in namespace.wait_for(f"{plural}/{old}", "Stalled")["status"]["failure"]


@pytest.mark.slow
def test_a_backup_that_is_created_again_finds_its_own_data(kind, store):
    namespace = store.namespace
    store.start()
    backup = store.ask_for_backup(f"{store.name}-first")
    taken = result(namespace, backup)
    store.write(LATER)
    for annotations in (True, False):
        recreate(namespace, backup, annotations=annotations)
        assert result(namespace, backup) == taken
    assert "already taken" in condition(namespace.get(backup), "Ready")["message"]

    # A copy under another name is a backup of its own.
    copy = saved(namespace.get(backup))
    copy["metadata"]["name"] = f"{store.name}-copy"
    create(namespace, copy)
    other = backup.replace("-first", "-copy")
    assert result(namespace, other)["location"].endswith("-copy")

    # A re-created backup whose data was deleted with the old object is reported as failed.
    namespace.patch(other, {"spec": {"deletionPolicy": "Delete"}})
    eventually(lambda: namespace.get(other)["metadata"].get("finalizers"))
    recreate(namespace, other)
    assert "Its data was deleted" in namespace.wait_for(other, "Stalled")["status"]["failure"]

    # Deleting PVCs by the store's labels keeps the backups, even if an earlier release gave their PVC those labels.
    pvc = f"pvc/{store.name}-{kind.DRIVER}-backups"
    selector = f"app.kubernetes.io/name={kind.LABEL},app.kubernetes.io/instance={store.name}"
    assert pvc.removeprefix("pvc/") not in str(namespace.list("pvc", selector))
    namespace.kubectl("label", "--overwrite", pvc, *selector.split(","))
    namespace.kubectl("annotate", store.resource, f"{RECORD}-", "rolecall.dev/reconcile=now")
    eventually(lambda: pvc.removeprefix("pvc/") not in str(namespace.list("pvc", selector)))
    eventually(lambda: RECORD in namespace.get(store.resource)["metadata"]["annotations"])  # that run writes it next
    clone = saved(namespace.get(store.resource))
    namespace.kubectl("delete", store.resource, "--cascade=foreground")
    namespace.kubectl("delete", "pvc", "-l", selector)

    # A resource whose record says that it had data does not start an empty cluster.
    create(namespace, clone)
    assert f"{RECORD}-" in store.message("Stalled", reason="VolumesMissing")
    assert not store.children("statefulsets,persistentvolumeclaims")
    namespace.kubectl("delete", store.resource)

    # Re-create the backup from Git, and restore it into a renamed copy of the resource. Its own cluster is gone.
    recreate(namespace, backup, annotations=False)
    clone["metadata"]["name"] = f"{store.name}-2"
    clone["spec"]["restoreFrom"] = {"backup": f"{store.name}-first"}
    create(namespace, clone)
    restored = kind(namespace, f"{store.name}-2")
    assert restored.wait_for()["status"]["restore"]["location"] == taken["location"]
    restored.assert_holds(store.DATA | dict.fromkeys(LATER))
    restored.remove()
