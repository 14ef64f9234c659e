"""A store's record: reading it, changing it, and deciding whether the store may start on the volumes that it finds.

docs/operate/backups.md lists what is in it.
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


def store_record(cr: Object, claims: list[Object]) -> Object:
    return records.record_of_store(cr, claims)


def updated_record(record: Object, changes: Object) -> Object:
    """A null or false value removes its key. `serial` tells the later record, if a run ends between two claims."""
    record, changes = plain(record), json.loads(json.dumps(plain(changes)))
    merged = {key: value for key, value in (record | changes).items() if value not in (None, False)}
    return record if merged == record else merged | {"serial": record.get("serial", 0) + 1}


def facts_to_remember(status: Object) -> Object:
    """The part of a run's report that belongs in the record too. Only the restore's own tasks change `restore`."""
    return {key: status[key] for key in records.REPORTED if key in status and key != "restore"}


def needs_adopting(record: Object, cr: Object, claims: list[Object]) -> bool:
    """Whether roles/store/tasks/adopt.yml has anything to do for a store that runs. Most runs are spared it."""
    is_unreported = "restore" in record and "restore" not in cr.get("status", {})
    return bool(is_unreported or record_patches(record, cr, claims) or restore_mismatch(record, cr, claims, []))


def record_annotation(record: Object) -> dict[str, str]:
    return records.as_annotation(record)


def record_patches(record: Object, cr: Object, claims: list[Object]) -> list[Object]:
    """A patch for each claim that lacks the record, and then for the resource. Another store's volume gets none."""
    record, own = plain(record), (None, record["id"], record.get("clonedFrom"))
    annotations = records.as_annotation(record)
    patches = [
        {
            "apiVersion": "v1",
            "kind": "PersistentVolumeClaim",
            "metadata": {"name": claim["metadata"]["name"], "annotations": annotations},
        }
        for claim in filter(pods.not_terminating, records.data_claims(cr, claims))
        if (found := records.any_record(claim)) != record and found.get("id") in own
    ]
    if records.any_record(cr) == record:
        return patches
    # With the UID, the patch fails on a resource that has been created again since this run began.
    metadata = {"name": cr["metadata"]["name"], "uid": cr["metadata"]["uid"], "annotations": annotations}
    return [*patches, {"apiVersion": cr["apiVersion"], "kind": cr["kind"], "metadata": metadata}]


def source_name(wanted: Object) -> str:
    return records.source_name(wanted)


def restore_mismatch(record: Object, cr: Object, claims: list[Object], backups: list[Object]) -> str | None:
    """What to tell the user if the volumes did not come from spec.restoreFrom. `backups` has the one that it names."""
    wanted, origin = cr["spec"].get("restoreFrom"), record.get("origin", {})
    claims = list(filter(pods.not_terminating, records.data_claims(cr, claims)))
    if not (wanted and claims):
        return None
    asked = records.source_name(wanted)
    location = records.record_of_backup(backups[0]).get("result", {}).get("location") if backups else None
    # Once a backup's data is deleted, its name may be used again. The name of its folder has its time too.
    is_reused = location and PurePosixPath(location).name != PurePosixPath(origin.get("location", location)).name
    names = {location} if is_reused else {asked, location}
    if (names - {None}) & {origin.get("asked"), origin.get("location"), record.get("restore", {}).get("location")}:
        return None
    came_from = origin.get("location") or origin.get("asked")
    selector = ",".join(
        f"{key}={claims[0]['metadata']['labels'][key]}"
        for key in (f"app.kubernetes.io/{part}" for part in ("name", "instance", "component"))
    )
    return (
        f"spec.restoreFrom: {asked} was not restored, because this cluster has volumes with other data"
        f"{f', restored from {came_from}' if came_from else ''}. To keep that data, remove spec.restoreFrom. "
        "To have both, restore into a cluster of another name. To discard it, delete this resource, run "
        f"`kubectl -n {cr['metadata']['namespace']} delete pvc -l {selector}`, and create the resource again."
    )


def has_accepted_volumes(cr: Object, claims: list[Object], backups: list[Object]) -> bool:
    """False if an earlier resource has left them, and this one has not run on them as the data of spec.restoreFrom.

    `backups` has the one that it names. That may have been deleted or replaced since, so it proves no acceptance.
    """
    record = records.record_of_store(cr, claims)
    has_founded_them = record["id"] == cr["metadata"]["uid"] and not record.keys() & {"adopted", "clonedFrom"}
    if has_founded_them or "restoreFrom" not in cr["spec"] or not records.data_claims(cr, claims):
        return True
    is_other_data = all(restore_mismatch(record, cr, claims, found) for found in ([], backups))
    return bool(cr.get("status", {}).get("formed")) and not is_other_data


def start_obstacle(record: Object, cr: Object, claims: list[Object], facts: Object) -> Object | None:
    """Why a store that has no StatefulSet must not be started now, as the arguments of rolecall.ops.report.

    Starting it before its claims and its Secret are back would put empty ones in their place. `facts` has the
    number of `volumes` that the spec asks for, `has_secret`, the `mismatch` of restoreFrom, whether it
    `may_restore` in place, and `now`.
    """
    everything = records.data_claims(cr, claims)
    claims = list(filter(pods.not_terminating, everything))
    waited = facts["now"] - max(map(pods.created, [cr, *claims]))
    is_whole = len(claims) >= facts["volumes"] and facts["has_secret"]
    finding = None
    if facts["mismatch"]:
        finding = Finding("NotRestored", f"No server is started. {facts['mismatch']}", stalled=True)
    elif everything and not claims and not record.get("formed"):
        message = "The volume claims of an earlier cluster of this name are still being deleted."
        finding = Finding("WaitingForVolumes", message)
    elif record.get("formed") and not is_whole and waited < ARRIVAL_SECONDS:
        message = f"Waiting up to {ARRIVAL_SECONDS} s for this cluster's other volume claims and Secrets to come back."
        finding = Finding("WaitingForVolumes", message, requeue_after="2s")
    elif record.get("formed") and not claims and not facts["may_restore"]:
        metadata, start = cr["metadata"], "from spec.restoreFrom" if "restoreFrom" in cr["spec"] else "empty"
        message = (
            "No server is started: this cluster has held data, and none of its volume claims exists. Bring them "
            f"back. To start again {start} instead, run `kubectl -n {metadata['namespace']} annotate "
            f"{cr['kind'].lower()}/{metadata['name']} {records.RECORD}-`."
        )
        finding = Finding("VolumesMissing", message, stalled=True, requeue_after="10s")
    return finding._asdict() if finding else None


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        functions = (
            facts_to_remember,
            has_accepted_volumes,
            needs_adopting,
            record_annotation,
            record_patches,
            restore_mismatch,
            source_name,
            start_obstacle,
            store_record,
            updated_record,
        )
        return {function.__name__: function for function in functions}
