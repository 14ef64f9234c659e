"""A server that is only busy is not replaced, and a damaged one is healed if another pod has its data."""

import datetime

import pytest

from tests.support.cluster import condition
from tests.support.processes import damage, frozen
from tests.support.waiting import eventually

pytestmark = pytest.mark.contract

OBJECTS = "pods,persistentvolumeclaims"
EDIT = {"resources": {"requests": {"cpu": "11m"}}}


def window(opens_in_hours):
    hour = (datetime.datetime.now(datetime.UTC).hour + opens_in_hours) % 24
    return {"schedule": f"0 {hour} * * *", "duration": "3h"}


@pytest.fixture(scope="module")
def redundant(kind, restricted):
    store = kind(restricted, f"{kind.ID}-redundant").start(**kind.REDUNDANT)
    yield store
    store.remove()


def wait_until_unready(store, pod):
    eventually(lambda: condition(store.namespace.get(f"pod/{pod}"), "Ready")["status"] == "False")


def test_a_new_role_that_changes_no_pod_is_found_by_the_check(redundant, operator):
    store = redundant
    operator.current.run_once_more(store.resource)
    earlier = len(operator.current.started(store.name))
    reason, words = store.change_a_role()
    eventually(lambda: any(words in text for text in store.messages(reason)))
    assert not [cause for cause in operator.current.started(store.name)[earlier:] if "period" in cause]
    store.settle()


def test_a_frozen_server_is_busy_and_keeps_its_pod_whatever_edit_is_pending(redundant, operator):
    store, before = redundant, redundant.uids(OBJECTS)
    store.edit(maintenanceWindow=window(12), **EDIT)
    store.wait_for(status="False", reason="WaitingForWindow")
    pod = store.pod_to_freeze()
    with frozen(store, pod):
        wait_until_unready(store, pod)
        for hours in (-1, 12):  # the window opens, and closes again
            store.edit(maintenanceWindow=window(hours))
            eventually(lambda: f"{pod} is busy" in store.message(status="False"))
            operator.current.run_once_more(store.resource)
        assert store.uids(OBJECTS) == before
    store.wait_for(status="False", reason="WaitingForWindow")
    store.edit(maintenanceWindow=None, resources={"requests": {"cpu": "10m"}})
    store.settle()
    assert store.uids(OBJECTS) == before
    store.assert_holds(store.DATA)


def test_a_server_that_cannot_start_for_another_reason_keeps_its_volume(redundant):
    store, pvcs = redundant, redundant.uids("persistentvolumeclaims")
    store.edit(podTemplate={"spec": {"containers": [{"name": "server", "command": ["/no/such/program"]}]}})
    store.wait_for("Stalled", reason="RolloutStuck")
    store.edit(podTemplate=None)
    store.settle()
    assert store.uids("persistentvolumeclaims") == pvcs
    store.assert_holds(store.DATA)


def test_each_damaged_file_is_healed_with_a_new_volume_and_a_copy(redundant):
    store = redundant
    for number, (name, script) in enumerate(store.DAMAGE.items()):
        store.write(store.DATA)  # so that the log of a new volume is not empty
        pod = store.secondary() if number % 2 else store.primary()
        pvc, before = f"PersistentVolumeClaim/data-{pod}", store.volumes_in_use()
        damage(store, script, pod)
        eventually(lambda c=pvc, b=before: store.volumes_in_use().get(c) != b[c])
        store.settle()
        assert {key for key, _ in before.items() - store.volumes_in_use().items()} == {pvc}, name
        store.assert_holds(store.DATA)


def test_a_damaged_only_copy_is_stalled_with_its_repair_and_nothing_is_deleted(store, operator):
    store.start()
    before = store.uids(OBJECTS)
    damage(store, next(iter(store.DAMAGE.values())), store.primary())
    eventually(lambda: store.REPAIR in store.message("Stalled"))
    store.edit(**EDIT)
    eventually(lambda: store.REPAIR in store.message("Stalled"))
    operator.current.run_once_more(store.resource)
    assert store.uids(OBJECTS) == before
