"""Filters that read and update a store's record, and decide whether the store may start on the PVCs it finds.

plugin_utils/records.py explains records, and docs/operate/restores.md lists what is in them.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

from ..module_utils.findings import Finding
from ..module_utils.kube import pods
from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..plugin_utils import records

ARRIVAL_SECONDS = 20  # how long objects that are created together may take to arrive


def store_record(cr: Object, pvcs: list[Object]) -> Object:
    """Returns the store's record: its lasting state, from the annotation on its PVCs or else on the resource."""
    return records.record_of_store(cr, pvcs)


def updated_record(record: Object, changes: Object) -> Object:
    """The record with `changes` applied. A null or false value removes its key.

    Each change increases `serial`, which identifies the newer record if a run dies after updating only some PVCs.
    """
    record, changes = plain(record), json.loads(json.dumps(plain(changes)))
    merged = {key: value for key, value in (record | changes).items() if value not in (None, False)}
    return record if merged == record else merged | {"serial": record.get("serial", 0) + 1}


def status_for_record(status: Object) -> Object:
    """The fields of a run's status that also belong in the record. `restore` is left to the restore's own tasks.

    Args:
        status: The status that this run reports.
    """
    return {key: status[key] for key in records.REPORTED if key in status and key != "restore"}


def needs_volume_check(record: Object, cr: Object, pvcs: list[Object]) -> bool:
    """Whether roles/store/tasks/check_volumes.yml has anything to do for a running store. Most runs can skip it."""
    is_unreported = "restore" in record and "restore" not in cr.get("status", {})
    return bool(is_unreported or record_patches(record, cr, pvcs) or restore_mismatch(record, cr, pvcs, []))


def record_annotation(record: Object) -> dict[str, str]:
    """Returns the annotation rolecall.dev/record with this record, to merge into an object's annotations."""
    return records.as_annotation(record)


def record_patches(record: Object, cr: Object, pvcs: list[Object]) -> list[Object]:
    """Patches that write the record to each PVC that lacks it, then to the resource. Another store's PVC is skipped."""
    record, own = plain(record), (None, record["id"], record.get("clonedFrom"))
    annotations = records.as_annotation(record)
    patches = [
        {
            "apiVersion": "v1",
            "kind": "PersistentVolumeClaim",
            "metadata": {"name": pvc["metadata"]["name"], "annotations": annotations},
        }
        for pvc in filter(pods.not_terminating, records.data_pvcs(cr, pvcs))
        if (found := records.any_record(pvc)) != record and found.get("id") in own
    ]
    if records.any_record(cr) == record:
        return patches
    # The UID makes the patch fail if the resource has been re-created since this run began.
    metadata = {"name": cr["metadata"]["name"], "uid": cr["metadata"]["uid"], "annotations": annotations}
    return [*patches, {"apiVersion": cr["apiVersion"], "kind": cr["kind"], "metadata": metadata}]


def source_name(wanted: Object) -> str:
    """Names the backup or location in `wanted`, a restoreFrom, without its credentials and keys."""
    return records.source_name(wanted)


def restore_mismatch(record: Object, cr: Object, pvcs: list[Object], backups: list[Object]) -> str | None:
    """A message if the volumes did not come from spec.restoreFrom. `backups` has the backup object that it names."""
    wanted, origin = cr["spec"].get("restoreFrom"), record.get("origin", {})
    pvcs = list(filter(pods.not_terminating, records.data_pvcs(cr, pvcs)))
    if not (wanted and pvcs):
        return None
    asked = records.source_name(wanted)
    location = records.record_of_backup(backups[0]).get("result", {}).get("location") if backups else None
    # A backup's name can be reused after its data is deleted. The folder name also has the time, so compare that.
    is_reused = location and PurePosixPath(location).name != PurePosixPath(origin.get("location", location)).name
    names = {location} if is_reused else {asked, location}
    if (names - {None}) & {origin.get("asked"), origin.get("location"), record.get("restore", {}).get("location")}:
        return None
    came_from = origin.get("location") or origin.get("asked")
    selector = ",".join(
        f"{key}={pvcs[0]['metadata']['labels'][key]}"
        for key in (f"app.kubernetes.io/{part}" for part in ("name", "instance", "component"))
    )
    return (
        f"spec.restoreFrom: {asked} was not restored, because this cluster has volumes with other data"
        f"{f', restored from {came_from}' if came_from else ''}. To keep that data, remove spec.restoreFrom. "
        "To keep it and also restore the backup, restore into a cluster of another name. To DELETE the current data "
        "and restore the backup, delete this resource, run "
        f"`kubectl -n {cr['metadata']['namespace']} delete pvc -l {selector}`, and create the resource again."
    )


def has_accepted_volumes(cr: Object, pvcs: list[Object], backups: list[Object]) -> bool:
    """Whether the deletion policy covers these PVCs.

    It does not if an earlier resource left them and this one never ran on them as the data of spec.restoreFrom.
    `backups` has the backup object that restoreFrom names. That object may have been deleted or replaced since, so a
    match with it is not enough.
    """
    record = records.record_of_store(cr, pvcs)
    has_created_them = record["id"] == cr["metadata"]["uid"] and not record.keys() & {"adopted", "clonedFrom"}
    if has_created_them or "restoreFrom" not in cr["spec"] or not records.data_pvcs(cr, pvcs):
        return True
    is_other_data = all(restore_mismatch(record, cr, pvcs, found) for found in ([], backups))
    return bool(cr.get("status", {}).get("formed")) and not is_other_data


def start_blocker(record: Object, cr: Object, pvcs: list[Object], facts: Object) -> Object | None:
    """Why a store with no StatefulSet must not start now, as arguments for rolecall.ops.report, or None.

    Starting before its PVCs and its Secret have been re-created would put empty ones in their place. `facts` has:
    `volumes` (how many the spec asks for), `has_secret`, `mismatch` (from `restore_mismatch`), `may_restore` (whether a
    restore in place is possible) and `now`.
    """
    all_pvcs = records.data_pvcs(cr, pvcs)
    pvcs = list(filter(pods.not_terminating, all_pvcs))
    waited = facts["now"] - max(map(pods.created, [cr, *pvcs]))
    is_complete = len(pvcs) >= facts["volumes"] and facts["has_secret"]
    finding = None
    if facts["mismatch"]:
        finding = Finding("NotRestored", f"No server is started. {facts['mismatch']}", stalled=True)
    elif all_pvcs and not pvcs and not record.get("formed"):
        message = "The PVCs of an earlier cluster of this name are still being deleted."
        finding = Finding("WaitingForVolumes", message)
    elif record.get("formed") and not is_complete and waited < ARRIVAL_SECONDS:
        message = f"Waiting up to {ARRIVAL_SECONDS} s for this cluster's other PVCs and Secrets to be re-created."
        finding = Finding("WaitingForVolumes", message, requeue_after="2s")
    elif record.get("formed") and not pvcs and not facts["may_restore"]:
        metadata, start = cr["metadata"], "from spec.restoreFrom" if "restoreFrom" in cr["spec"] else "empty"
        message = (
            "No server is started: this cluster had data, but none of its PVCs exists. Re-create the PVCs to keep that "
            f"data, or restore a backup with the kind {cr['kind'].removesuffix('Cluster')}Restore. "
            f"To give it up and start again {start}, run `kubectl -n {metadata['namespace']} annotate "
            f"{cr['kind'].lower()}/{metadata['name']} {records.RECORD}-`."
        )
        finding = Finding("VolumesMissing", message, stalled=True, requeue_after="10s")
    return finding._asdict() if finding else None


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        functions = (
            status_for_record,
            has_accepted_volumes,
            needs_volume_check,
            record_annotation,
            record_patches,
            restore_mismatch,
            source_name,
            start_blocker,
            store_record,
            updated_record,
        )
        return {function.__name__: function for function in functions}
