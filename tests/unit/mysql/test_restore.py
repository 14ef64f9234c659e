"""The filters that decide when a MySQL restore may replace the data, and what it leaves behind."""

import pytest

from plugins.filter.mysql_restore import (
    mysql_filled_seeds,
    mysql_restore_state,
    mysql_restore_view,
    mysql_restored_record,
)
from plugins.filter.mysql_scratch import mysql_scratch_options
from plugins.filter.restore_requests import restore_id
from plugins.module_utils.kube.pods import timestamp
from plugins.plugin_utils import records

CREATED, NOW = "2030-01-01T00:00:00Z", timestamp("2030-01-02T00:00:05Z")
RECORD = {"of": "MySQLCluster/ns/shop", "id": "uid", "created": CREATED, "formed": True, "serial": 7}
RESULT = {"location": "pvc://backups/one", "ancestors": {"uid": CREATED}, "keys": 5, "note": ""}


def item(kind, name, created="2030-01-02T00:00:00Z", **spec):
    metadata = {"name": name, "namespace": "ns", "uid": f"{name}-uid", "creationTimestamp": created}
    return {"kind": kind, "metadata": metadata, "spec": spec}


def pvc(number, component, restore=None, size="1Gi", record=None):
    found = item("PersistentVolumeClaim", f"data-shop-mysql-{number}-0", resources={"requests": {"storage": size}})
    found["metadata"]["labels"] = {"app.kubernetes.io/component": component, "rolecall.dev/restore": restore}
    found["metadata"]["annotations"] = records.as_annotation(record) if record else {}
    return found


RESTORE = item("MySQLRestore", "again", cluster="shop", backup="one", force=True)
ID = restore_id(RESTORE)


def view(*pvcs, restores=(RESTORE,), record=RECORD, **spec):
    cluster = item("MySQLCluster", "shop", CREATED, storage={"size": "1Gi"}, **spec)
    return mysql_restore_view(record, cluster, {"restores": restores, "statefulsets": [], "pvcs": pvcs}, NOW)


def test_restore_from_is_carried_out_only_where_there_has_never_been_data():
    new, source = RECORD | {"formed": False}, {"restores": [], "restoreFrom": {"backup": "one"}}
    assert view(record=new, **source)["awaited"]
    assert view(pvc(0, "server"), record=new, **source)["request"] is None
    assert view(**source)["request"] is None


def test_a_seed_is_dropped_if_it_is_too_small_or_of_another_restore_and_never_once_it_is_committed():
    others = [pvc(0, "server"), pvc(1, "replaced", ID), pvc(2, "restoring", "other", record=RECORD)]
    found = view(*others, pvc(3, "restoring", ID, "512Mi"), pvc(4, "restoring", "other"), pvc(5, "restoring", ID))
    assert found["seed"]["name"] == "data-shop-mysql-5-0" and not found["awaited"]
    assert [each["pvc"] for each in found["stale_seeds"]] == ["data-shop-mysql-3-0", "data-shop-mysql-4-0"]
    assert mysql_filled_seeds([*others, pvc(5, "restoring", ID)]) == others[2:]


def test_the_new_record_forgets_the_old_primary_and_never_runs_the_restore_again():
    old = RECORD | {"primary": {"pod": "shop-mysql-0-0", "uuid": "u", "floor": "u:1-9", "acks": 1}}
    new = mysql_restored_record(old, view(pvc(3, "restoring", ID)), RESULT, "8.4.2", NOW)
    assert (new["primary"], new["serial"], new["ancestors"]) == ({"pod": "shop-mysql-3-0"}, 8, RESULT["ancestors"])
    assert new["line"] != old["id"]
    after = view(pvc(3, "server"), record=new)
    assert after["growing"] and after["request"] is None and not after["needs_cleanup"]


@pytest.mark.parametrize(
    ("changes", "phase", "message"),
    [
        ({}, "Succeeded", "Switching"),
        ({"force": False}, "Failed", "set spec.force"),
        ({"force": False, "is_down": True}, "Succeeded", "Switching"),
        ({"job": {"phase": "Succeeded", "pod_runs": True}}, "Running", "pod to end"),
        ({"other_source": "importFrom"}, "Running", "remove spec.importFrom"),
        ({"backups": [item("MySQLBackup", "safe", cluster="shop")]}, "Running", "Waiting for MySQLBackup safe"),
        ({"backups": [item("MySQLBackup", "safe", cluster="shop")], "is_down": True}, "Succeeded", "Switching"),
        ({"backups": [item("MySQLBackup", "next", "2030-01-03T00:00:00Z", cluster="shop")]}, "Succeeded", "Switching"),
        ({"found": {"source": None, "absent": True, "phase": "Failed", "message": "not yet"}}, "Waiting", "not yet"),
    ],
)
def test_a_loaded_seed_is_committed_only_when_nothing_speaks_against_it(changes, phase, message):
    request = view()["request"] | {"spec": RESTORE["spec"] | {"force": changes.get("force", True)}}
    facts = {"is_down": False, "found": {"source": {"pvc": {}}}, "backups": [], "other_source": None}
    state = mysql_restore_state(request, facts | {"job": {"phase": "Succeeded", "pod_runs": False}} | changes)
    assert state["phase"] == phase and message in state["message"]


def test_the_scratch_server_shares_only_the_settings_that_shape_the_data():
    config = {"lower-case-table-names": 1, "partial_revokes": True, "max_connections": 1}
    assert set(mysql_scratch_options({"config": config, "resources": {"limits": {"memory": "2Gi"}}}, {})) == {
        "--loose-lower_case_table_names=1",
        "--loose-partial_revokes=ON",
        "--loose-restrict_fk_on_non_standard_key=OFF",
        "--loose-innodb_buffer_pool_size=896M",
    }
