"""A restore gives the data that was meant, or refuses and says what to do."""

import re

import pytest

from tests.support.cluster import condition
from tests.support.recreating import recreate
from tests.support.waiting import eventually

pytestmark = [pytest.mark.contract, pytest.mark.store_kit]

LATER = {"later": "written after the backup"}


def delete_pvcs(store):
    selector = f"app.kubernetes.io/instance={store.name},app.kubernetes.io/component=server"
    store.namespace.kubectl("delete", "pvc", "-l", selector)


@pytest.mark.slow
def test_restore_from_is_never_taken_as_done_over_volumes_with_other_data(store):
    namespace, source = store.namespace, {"backup": f"{store.name}-first"}
    store.start()
    first = store.back_up(source["backup"])
    store.write(LATER)
    namespace.kubectl("delete", store.resource, "--cascade=foreground")
    store.declare(restoreFrom=source)
    message = store.message("Stalled", reason="NotRestored")
    assert "remove spec.restoreFrom" in message and not store.children("statefulsets")

    namespace.kubectl(*re.search("`kubectl (.*)`", message)[1].split())
    assert store.wait_for()["status"]["restore"]["location"] == first["location"]
    store.assert_holds(store.DATA | {"later": None})

    # These volumes did come from that source, so it is not restored a second time.
    store.write(LATER)
    recreate(namespace, store.resource, annotations=False)
    assert store.wait_for()["status"]["restore"]["phase"] == "Completed"
    store.assert_holds(store.DATA | LATER)

    # Naming another source is reported, not ignored. Naming the same source by its location is accepted.
    second = store.back_up(f"{store.name}-second")
    store.edit(restoreFrom={"backup": f"{store.name}-second"})
    assert "was not restored" in store.message("Stalled")
    store.assert_holds(LATER)
    store.edit(restoreFrom={"backup": None} | first["source"])
    store.wait_for()

    # The second backup descends from the first, so it is the latest.
    store.remove()
    eventually(lambda: not store.children("persistentvolumeclaims"))
    store.declare(restoreFrom={"pvc": first["source"]["pvc"], "path": f"{namespace.name}/{store.name}"})
    assert store.wait_for()["status"]["restore"]["location"] == second["location"]
    store.assert_holds(store.DATA | LATER)


def test_the_latest_is_refused_if_the_store_came_back_empty(kind, store):
    store.start()
    full = store.back_up(f"{store.name}-full")["source"]
    store.namespace.kubectl("delete", store.resource, "--cascade=foreground")
    delete_pvcs(store)
    store.declare().wait_for()
    empty = store.back_up(f"{store.name}-empty")["source"]
    store.remove()

    copy = kind(store.namespace, f"{store.name}-2")
    copy.declare(restoreFrom=full | {"path": full["path"].rpartition("/")[0]})
    message = copy.message("Stalled", reason="RestoreFailed")
    assert full["path"] in message and empty["path"] in message
    copy.edit(restoreFrom=full)
    copy.wait_for()
    copy.assert_holds(store.DATA)
    copy.remove()


def test_neither_retention_nor_deletion_removes_what_a_restore_is_about_to_read(kind, store):
    namespace = store.namespace
    store.start()
    asked = store.back_up(f"{store.name}-asked", deletionPolicy="Delete")
    store.edit(backup={"interval": "24h", "keep": 1})
    ((name, source),) = eventually(store.backups).items()
    store.write(LATER)

    # Their Jobs cannot start yet.
    stuck = {"podTemplate": {"spec": {"nodeSelector": {"no-such": "node"}}}}
    copy = kind(namespace, f"{store.name}-2").declare(restoreFrom=source["source"], backup=stuck)
    other = kind(namespace, f"{store.name}-3").declare(restoreFrom={"backup": f"{store.name}-asked"}, backup=stuck)
    deleted_backup = f"{store.BACKUP.lower()}/{store.name}-asked"
    namespace.kubectl("delete", deleted_backup, "--wait=false")
    waiting = namespace.wait_for(deleted_backup, status="False", reason="DeletingData")
    assert "A restore needs this backup" in condition(waiting, "Ready")["message"]
    assert waiting["status"]["location"] == asked["location"]
    namespace.kubectl("delete", other.resource)
    eventually(lambda: not namespace.get(deleted_backup))

    store.edit(backup={"interval": "5s"})
    eventually(lambda: any(each.get("spared") == [source["time"]] for each in store.backups().values()))
    store.edit(backup={"interval": "24h"})
    assert name in store.backups()
    copy.edit(backup=None)
    copy.wait_for()
    copy.assert_holds(store.DATA | {"later": None})
    copy.remove()

    store.edit(backup={"interval": "5s"})
    eventually(lambda: name not in store.backups())


@pytest.mark.slow
def test_a_resource_that_starts_again_empty_keeps_its_old_backups_apart(kind, store, operator):
    namespace = store.namespace
    store.start(backup={"interval": "24h", "keep": 1})
    ((name, full),) = eventually(store.backups).items()
    with operator.away():
        namespace.kubectl("delete", *store.children("statefulsets"))
        delete_pvcs(store)
    advice = re.search("`kubectl (.*)`", store.message("Stalled", reason="VolumesMissing"))[1]
    namespace.kubectl(*advice.split())
    store.wait_for()
    (empty,) = eventually(lambda: [each for other, each in store.backups().items() if other != name])
    store.remove()

    copy = kind(namespace, f"{store.name}-2")
    copy.declare(restoreFrom=full["source"] | {"path": f"{namespace.name}/{store.name}"})
    message = copy.message("Stalled", reason="RestoreFailed")
    assert full["source"]["path"] in message and empty["source"]["path"] in message
    copy.remove()


@pytest.mark.slow
def test_volumes_are_not_mistaken_for_a_later_backup_of_the_same_name(kind, store, operator):
    namespace, name = store.namespace, f"{store.name}-nightly"
    first = store.start().back_up(name, deletionPolicy="Delete")
    copy = kind(namespace, f"{store.name}-2").declare(restoreFrom={"backup": name})
    copy.wait_for()
    namespace.kubectl("delete", copy.resource, "--cascade=foreground")
    namespace.kubectl("delete", store.BACKUP, name)
    store.write(LATER)
    store.back_up(name)
    assert first["location"] in copy.declare(restoreFrom={"backup": name}).message("Stalled", reason="NotRestored")

    # It has never used these volumes, so its deletion policy does not cover them.
    kept = copy.uids("persistentvolumeclaims,secrets")
    copy.edit(deletionPolicy="Delete")
    finalizers = eventually(lambda: namespace.get(copy.resource)["metadata"].get("finalizers"))
    copy.remove()
    assert copy.uids("persistentvolumeclaims,secrets") == kept
    with operator.away():  # nor when it is deleted before its first run
        copy.declare(restoreFrom={"backup": name}, deletionPolicy="Delete")
        namespace.patch(copy.resource, {"metadata": {"finalizers": finalizers}})
        namespace.kubectl("delete", copy.resource, "--wait=false")
    eventually(lambda: not namespace.get(copy.resource))
    assert copy.uids("persistentvolumeclaims,secrets") == kept
    copy.declare(restoreFrom={"backup": name}, deletionPolicy="Delete").message("Stalled", reason="NotRestored")
    with operator.away():  # nor when the backup's object goes too
        namespace.kubectl("delete", f"{store.BACKUP}/{name}", copy.resource, "--wait=false")
    eventually(lambda: not namespace.get(copy.resource))
    assert copy.uids("persistentvolumeclaims,secrets") == kept
    copy.declare().wait_for()
    copy.assert_holds(store.DATA | {"later": None})
    copy.remove()
    eventually(lambda: not copy.children("persistentvolumeclaims"))
