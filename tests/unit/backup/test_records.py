"""Records of objects that are re-created, copied, or taken over from a release that kept its state in status."""

import copy
import itertools
import json

import pytest

from plugins.filter.backup_record import backup_request, held_backups, is_held
from plugins.filter.backup_schedule import backup_schedule
from plugins.filter.hooks import steps_to_begin
from plugins.filter.restore_requests import (
    restore_entered,
    restore_id,
    restore_requests,
    restore_status,
)
from plugins.filter.store_record import record_patches, restore_mismatch, start_blocker, store_record, updated_record
from plugins.plugin_utils.records import RECORD, as_annotation, record_of_backup
from plugins.plugin_utils.schedule import time_text

_UIDS = itertools.count()
S3 = {"bucket": "b", "prefix": "p"}


def resource(kind, name, at=1000, record=None, status=None, **spec):
    metadata = {"name": name, "namespace": "n", "uid": f"uid-{next(_UIDS)}", "creationTimestamp": time_text(at)}
    metadata["annotations"] = as_annotation(record) if record else {}
    metadata["labels"] = {f"app.kubernetes.io/{part}": part for part in ("name", "instance", "component")}
    return {"apiVersion": "v", "kind": kind, "metadata": metadata, "spec": spec, "status": status or {}}


def pvcs(*records, store="s"):
    return [resource("Claim", f"data-{store}-etcd-{n}-0", record=record) for n, record in enumerate(records)]


@pytest.fixture
def record():
    return updated_record(store_record(resource("EtcdCluster", "s"), []), {"formed": True, "clusterId": "aa"})


def test_a_store_of_the_first_release_keeps_its_uid_and_all_that_status_knew():
    status = {"formed": True, "dataVersion": "redis 8.8.0", "settled": {"shards": 3}, "readyShards": 3}
    cr = resource("RedisCluster", "s", status=status, restoreFrom={"backup": "x"}, shards=4)
    cr["status"]["restore"] = {"id": cr["metadata"]["uid"], "phase": "Completed", "location": "s3://b/x"}
    record = store_record(cr, pvcs(None))
    assert (record["id"], record["dataVersion"]) == (cr["metadata"]["uid"], "redis 8.8.0") and "adopted" not in record
    again = resource("RedisCluster", "s", **cr["spec"])
    assert store_record(again, pvcs(record)) == record and not restore_mismatch(record, again, pvcs(record), [])
    assert [each["from"] for each in steps_to_begin(again, {"scale": ["shards"]}, record)] == [{"shards": 3}]


def test_the_newest_record_on_the_pvcs_wins(record):
    later, foreign = updated_record(record, {"clusterId": "bb"}), record | {"id": "other", "serial": 99}
    cr = resource("EtcdCluster", "s", record=record)
    for order in itertools.permutations([record, later, foreign, None]):
        volumes = pvcs(*order)
        assert store_record(cr, volumes) == later
        lacking = [
            claim["metadata"]["name"] for claim, has in zip(volumes, order, strict=True) if has in (record, None)
        ]
        assert [patch["metadata"]["name"] for patch in record_patches(later, cr, volumes)] == [*lacking, "s"]
    assert store_record(cr, []) == record


@pytest.mark.parametrize("change", [{"name": "copy"}, {"namespace": "other"}])
def test_a_copy_inherits_nothing(record, change):
    cr = resource("EtcdCluster", "s", record=record)
    backup = resource("EtcdBackup", "s", status={"phase": "Completed"})
    backup = resource("EtcdBackup", "s", record=record_of_backup(backup))
    assert record_of_backup(backup)["result"] == {"phase": "Completed"}
    for item in (cr, backup):
        item["metadata"] |= change
    assert "formed" not in store_record(cr, []) and "result" not in record_of_backup(backup)


def test_cloned_volumes_keep_what_is_known_of_the_data_under_a_new_id(record):
    cr = resource("EtcdCluster", "clone")
    found = store_record(cr, pvcs(record, store="clone"))
    assert (found["id"], found["clusterId"]) == (cr["metadata"]["uid"], "aa")
    assert len(record_patches(found, cr, pvcs(record, store="clone"))) == 2


@pytest.mark.parametrize("text", ["{", "[]", '{"formed": true}'])
def test_a_damaged_record_is_written_again_from_the_others(record, text):
    volumes = pvcs(record, record)
    volumes[0]["metadata"]["annotations"][RECORD] = text
    cr = resource("EtcdCluster", "s", record=record)
    assert len(record_patches(store_record(cr, volumes), cr, volumes)) == 1


@pytest.mark.parametrize(
    ("wanted", "fits"),
    [
        ({"s3": S3 | {"secretName": "rotated"}, "path": "n/s/"}, True),
        ({"s3": {"bucket": "b"}, "path": "p/n/s/1Z-x/manifest.json"}, True),
        ({"s3": S3, "path": "n/s/2Z-y"}, False),
        ({"s3": S3, "path": "n"}, False),
        ({"pvc": {"claimName": "b"}, "path": "p/n/s"}, False),
        ({"backup": "y"}, False),
    ],
)
def test_volumes_count_as_restored_only_from_their_own_source(record, wanted, fits):
    cr = resource("EtcdCluster", "s", restoreFrom=wanted)
    assert restore_mismatch(record, cr, pvcs(record), [])
    record |= {"origin": {"asked": "s3://b/p/n/s", "location": "s3://b/p/n/s/1Z-x"}}
    assert (restore_mismatch(record, cr, pvcs(record), []) is None) == fits


@pytest.mark.parametrize(
    ("volumes", "has_secret", "reasons"),
    [
        (3, True, [None, None]),
        (2, True, ["WaitingForVolumes", None]),
        (3, False, ["WaitingForVolumes", None]),
        (0, True, ["WaitingForVolumes", "VolumesMissing"]),
    ],
)
def test_a_store_that_had_data_waits_for_its_pvcs_and_secret(record, volumes, has_secret, reasons):
    cr, facts = (
        resource("EtcdCluster", "s"),
        {"volumes": 3, "has_secret": has_secret, "mismatch": None, "may_restore": False},
    )
    found = [start_blocker(record, cr, pvcs(*[record] * volumes), facts | {"now": now}) for now in (1019, 1020)]
    assert [each and each["reason"] for each in found] == reasons


def restore(name, at=5000, **more):
    return resource("EtcdRestore", name, at, **{"cluster": "s", "backup": "x"} | more)


def settle(record, cr, restores):
    """Simulates runs until no restore is left. Returns the record, and the names of the restores that ran."""
    done = []
    while True:
        requests = restore_requests(record, cr, restores)
        record = updated_record(record, {"restores": requests["restores"]})
        if not (wanted := requests["wanted"]):
            return record, done
        done.append(wanted["metadata"]["name"])
        for phase in ("Growing", "Completed"):
            state = {"id": restore_id(wanted), "uid": wanted["metadata"]["uid"], "phase": phase}
            record = updated_record(record, restore_entered(record, state, 5000 + len(record.get("restores", ()))))


def test_no_restore_runs_twice_in_whatever_order_they_come_back(record):
    cr, names = resource("EtcdCluster", "s"), [f"r{number}" for number in range(30)]
    for number, name in enumerate(names):
        record, done = settle(record, cr, [restore(f"overtaken-{name}", 5000 + number), restore(name, 5001 + number)])
        assert done == [name]
    assert len(json.dumps(record)) < 12000
    cr = resource("EtcdCluster", "s", 9000, record=record)
    for order in itertools.permutations(["r0", "overtaken-r3", "r29"]):
        again = [restore(name, 9000 + position) for position, name in enumerate(order)]
        assert settle(record, cr, again)[1] == []
        assert settle(record, cr, [restore("new", 8999), *again])[1] == ["new"]
    phases = [restore_status(restore(name), [cr], [])["status"]["phase"] for name in ("r0", "overtaken-r3", "new")]
    assert phases == ["Completed", "Failed", "Pending"]
    assert settle(record, cr, [restore("r0", 9000, backup="another")])[1] == ["r0"]


def test_repeating_the_last_recovery_is_not_reported_as_done(record):
    record, _ = settle(record, resource("EtcdCluster", "s"), [restore("recovery")])
    down = {"conditions": [{"type": "Stalled", "status": "True", "reason": "QuorumLost"}]}
    state = restore_status(restore("recovery"), [resource("EtcdCluster", "s", record=record, status=down)], [])
    assert state["status"]["phase"] == "Pending" and "another name" in state["status"]["message"]


def test_restores_of_the_first_release_are_known_by_their_status_or_their_uid():
    ended, growing = restore("ended", status={"phase": "Completed"}), restore("growing")
    status = {"formed": True, "restore": {"id": growing["metadata"]["uid"], "phase": "Growing"}}
    cr = resource("EtcdCluster", "s", status=status)
    record, done = settle(store_record(cr, pvcs(None)), cr, [ended, growing])
    record = updated_record(record, restore_entered(record, record["restore"] | {"phase": "Completed"}, 0))
    assert [each["phase"] for each in record["restores"].values()] == ["Completed"] * 2
    assert done == settle(record, cr, [restore("ended"), restore("growing")])[1] == []


@pytest.mark.parametrize(
    ("spec", "volumes", "names", "runs"),
    [({}, 0, "a", ["a"]), ({}, 0, "ab", []), ({"restoreFrom": {}}, 0, "a", []), ({}, 1, "a", [])],
    ids=["alone", "several", "restoreFrom", "volumes without a record"],
)
def test_a_restore_that_comes_with_its_cluster_runs_only_if_nothing_is_in_doubt(spec, volumes, names, runs):
    cr = resource("EtcdCluster", "s", **spec)
    assert settle(store_record(cr, pvcs(*[None] * volumes)), cr, [restore(name, 1001) for name in names])[1] == runs


def test_a_backup_is_never_taken_of_another_cluster_or_of_half_the_data(record):
    cluster, backup = resource("EtcdCluster", "s", record=record), resource("EtcdBackup", "b", cluster="s")
    assert backup_request(backup, cluster)["has_data"]
    assert not backup_request(backup, resource("EtcdCluster", "s", record=record | {"loading": {}}))["has_data"]
    begun = resource("EtcdBackup", "b", record=record_of_backup(backup) | {"cluster": "lost"}, cluster="s")
    assert "earlier cluster" in backup_request(begun, cluster)["refusal"]


def test_a_restore_holds_its_source_until_it_has_ended(record):
    def held(*items):
        clusters, restores = (
            [each for each in items if each["kind"] == kind] for kind in ("EtcdCluster", "EtcdRestore")
        )
        return [name for name in "xy" if is_held(f"s3://b/p/n/s/1Z-{name}", held_backups(clusters, restores))]

    latest = resource("EtcdCluster", "s", restoreFrom={"s3": S3, "path": "n/s"})
    assert held(restore("r")) == ["x"] and held(restore("r", status={"phase": "Failed"})) == []
    assert held(latest) == ["x", "y"] and held(resource("EtcdCluster", "s", record=record, **latest["spec"])) == []
    assert held(resource("EtcdCluster", "s", restoreFrom={"s3": S3, "path": "n/s/1Z-y/snapshot.db"})) == ["y"]
    loading = record | {"loading": {"source": json.dumps({"s3": S3, "path": "n/s/1Z-y"})}}
    assert held(resource("EtcdCluster", "s", record=loading, **latest["spec"])) == ["y"]
    stalled = copy.deepcopy(latest) | {"status": {"conditions": [{"type": "Stalled", "status": "True"}]}}
    assert held(stalled) == []


def test_a_resource_whose_record_is_removed_with_its_volumes_gets_another_id():
    cr = resource("RedisCluster", "s")
    first = store_record(cr, [])
    cr["metadata"]["resourceVersion"] = "7"
    cr["status"]["conditions"] = [{"type": "Available", "status": "False", "reason": "VolumesMissing"}]
    assert store_record(cr, []) == store_record(cr, []) and store_record(cr, [])["id"] != first["id"]


@pytest.mark.parametrize(("location", "fits"), [("b/1Z-x", True), ("mirror/1Z-x", True), ("b/2Z-x", False)])
def test_a_name_that_was_used_again_is_another_source(record, location, fits):
    record |= {"origin": {"asked": "the backup x", "location": "s3://b/1Z-x"}}
    cr = resource("EtcdCluster", "s", restoreFrom={"backup": "x"})
    backup = resource("EtcdBackup", "x", status={"phase": "Completed", "location": f"s3://{location}"})
    assert (restore_mismatch(record, cr, pvcs(record), [backup]) is None) == fits


def test_the_newest_restore_keeps_its_details_beside_many_of_unknown_time(record):
    record |= {"restores": {str(number): {"phase": "Completed", "uid": "old"} for number in range(10)}}
    failure = {"id": "new", "uid": "new", "phase": "Failed", "message": "why"}
    assert restore_entered(record, failure, 5000)["restores"]["new"]["message"] == "why"


def test_a_resource_that_starts_again_empty_forgets_the_backups_of_its_old_data():
    old = {"since": time_text(0), "lastDue": time_text(0), "lastGood": "old", "lastGoodTime": time_text(5)}
    cr = resource("RedisCluster", "s", status={"backup": old}, backup={"interval": "24h", "timeoutSeconds": 3600})
    plan = backup_schedule(cr, [], False, 100)
    assert plan["condition"]["reason"] == "NoBackupYet"
    cr["status"]["backup"] = {key: value for key, value in plan["status"].items() if value}
    assert backup_schedule(cr, [], True, 110)["due"]
