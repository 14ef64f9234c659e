"""Filters for a backup object's record (see plugin_utils/records.py), and for which backups restores still need."""

from __future__ import annotations

import fnmatch
import glob
import json
from collections.abc import Callable
from typing import Any

from ..module_utils.kube import pods
from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..plugin_utils import records
from ..plugin_utils.backup_names import CLUSTER_UID, DUE, TRIGGER, scheduled_at
from .backup_volume import backup_move_phase, first_created

_RECONCILE = "rolecall.dev/reconcile"
_CLOCK_SKEW = 60  # seconds allowed between the time in a scheduled backup's name and its creation


def backup_record(backup: Object) -> Object:
    """Returns the lasting state of a backup object, from its annotation rolecall.dev/record.

    Args:
        backup: A backup object, such as an EtcdBackup.

    Returns:
        The record. It is a new one if the object has none.
        id: The first UID of the object, which stays the same if the object is re-created.
        created: When the object was first created.
        result: The final status. Absent until the backup has completed or failed.
        searchedAt: When a Job last searched for the data of the completed backup. Absent if none has.
        missing: Present if that Job did not find it. The value is that of the annotation rolecall.dev/reconcile then.
    """
    return records.record_of_backup(backup)


def backup_request(backup: Object, cluster: Object) -> Object:
    """Returns how to proceed with a backup that has no result yet.

    Args:
        backup: A backup object, such as an EtcdBackup.
        cluster: Its store's resource, or {} if that does not exist.

    Returns:
        Facts about the request.
        may_exist: An earlier object of this name may have taken the backup, so the role searches for its data first.
        refusal: Why the backup must not be taken now, or null.
        trigger: What asked for it, which is schedule, upgrade or request.
        cluster_id: The ID in the store's record, or null.
        has_data: The store has been formed, and is not being loaded from a backup.
        lineage: The `id` of the store's data, and the `ancestors` from which it was restored.
    """
    record, labels = records.record_of_backup(backup), backup["metadata"].get("labels", {})
    cluster_record = records.own_record(cluster) if cluster else {}
    requested_at = scheduled_at(backup)
    is_scheduled = requested_at is not None and DUE in pods.annotations_of(backup)
    is_fresh = is_scheduled and pods.created(backup) < (requested_at or 0) + _CLOCK_SKEW
    intended_cluster = record.get("cluster") or (labels.get(CLUSTER_UID) if requested_at else None)
    refusal = None
    if requested_at and not is_scheduled:
        refusal = "This scheduled backup object was re-created, and its data is gone or was never written."
    elif intended_cluster and cluster_record and intended_cluster != cluster_record["id"]:
        refusal = f"This backup was meant for an earlier cluster named {cluster['metadata']['name']}, which is gone."
    is_first_object = record["id"] == backup["metadata"]["uid"]
    return {
        "may_exist": record.get("searchedBy") != backup["metadata"]["uid"] and not (is_fresh and is_first_object),
        "refusal": refusal and f"{refusal} For a new backup, use a new name.",
        "trigger": "schedule" if requested_at else "upgrade" if labels.get(TRIGGER) == "upgrade" else "request",
        "cluster_id": cluster_record.get("id"),
        "has_data": bool(cluster_record.get("formed")) and "loading" not in cluster_record,
        "lineage": {
            "id": cluster_record.get("clusterId") or cluster_record.get("line") or cluster_record.get("id"),
            "ancestors": cluster_record.get("ancestors", {}),
        },
    }


def backup_outcome(job: Object) -> Object:
    """Returns the changes to a backup's record once its Job, or the Job that searched for its data, has finished.

    Args:
        job: The Job's state, from `job_state`.

    Returns:
        Changes for `updated_record`.
        result: The backup's final status. Its `phase` is Completed or Failed.
        foundAs: The ID of the earlier backup object whose data was found. Absent for a new backup.
    """
    job = plain(job)
    if job["phase"] != "Succeeded":
        return {"result": {"phase": "Failed", "failure": job["message"]}}
    found = job["result"]
    status = {key: value for key, value in found.get("status", found).items() if value is not None}
    source = job["source"] | ({"path": found["path"]} if "path" in found else {})
    outcome = {"result": status | {"phase": "Completed", "source": source}}
    return outcome | ({"foundAs": found["ids"]["backup"], "cluster": found["ids"]["cluster"]} if "ids" in found else {})


def backup_data(backup: Object, record: Object, pvcs: list[Object]) -> Object:
    """Returns what is known about the data of a backup that has completed.

    Args:
        backup: A backup object, such as an EtcdBackup.
        record: Its record.
        pvcs: Those of its PVCs NAME and NAME-move that exist.

    Returns:
        The facts.
        is_recreated: An earlier object of this name was deleted, and may have deleted the data.
        must_search: That is so, or its PVC is newer than the backup, or a user has asked for another search.
        problem: Why the backup cannot be restored, or null.
    """
    metadata, result = backup["metadata"], record.get("result", {})
    if result.get("phase") != "Completed":
        return {"is_recreated": False, "must_search": False, "problem": None}
    is_recreated = backup["spec"]["deletionPolicy"] == "Delete" and metadata["uid"] not in (
        record["id"],
        record.get("searchedBy"),
    )
    facts = {"is_recreated": is_recreated, "must_search": is_recreated, "problem": None}
    name = result["source"].get("pvc", {}).get("claimName")
    pvc = next((each for each in pvcs if each["metadata"]["name"] == name and pods.not_terminating(each)), None)
    if not name or backup_move_phase([each for each in pvcs if each["metadata"]["name"] != name]) == "copied":
        return facts
    if not pvc:
        return facts | {
            "problem": f"Its PVC {name} has been deleted. Bring it back with its labels, or delete this object."
        }
    seen = max(map(pods.timestamp, filter(None, (result["time"], record.get("searchedAt")))))
    asked = pods.annotations_of(backup).get(_RECONCILE, "")
    if pods.timestamp(first_created(pvc)) > seen or record.get("missing", asked) != asked:
        return facts | {"must_search": True}
    annotate = f"kubectl -n {metadata['namespace']} annotate --overwrite {backup['kind'].lower()}/{metadata['name']}"
    problem = (
        f"PVC {name} has been replaced, and the new one does not have this backup. Delete this object, or put the "
        f"files back and run `{annotate} {_RECONCILE}=$(date +%s)`."
    )
    return facts | {"problem": problem if "missing" in record else None}


def held_backups(clusters: list[Object], restores: list[Object]) -> list[str]:
    """Returns glob patterns for the location of every backup that a restore is reading or has yet to read.

    Args:
        clusters: The stores of one kind in a namespace. Each may have a restoreFrom.
        restores: The restore objects of that kind of store, such as EtcdRestores.
    """
    patterns: list[str] = []
    for restore in filter(pods.not_terminating, restores):
        if (records.own_record(restore).get("result") or restore.get("status", {})).get("phase") not in records.FINAL:
            patterns += _patterns(restore["spec"], True)
    for cluster in filter(pods.not_terminating, clusters):
        record = records.record_of_store(cluster, [])
        if "loading" in record:
            patterns += _patterns(json.loads(record["loading"]["source"]), False)
        elif "restoreFrom" in cluster["spec"] and not record.get("formed"):
            # A stalled cluster may stay so for weeks, and must not keep a whole folder of backups from being pruned.
            is_stalled = pods.condition(cluster, "Stalled").get("status") == "True"
            patterns += _patterns(cluster["spec"]["restoreFrom"], not is_stalled)
    return sorted(set(patterns))


def _patterns(wanted: Object, with_all_below: bool) -> list[str]:
    if "backup" in wanted:
        return [f"*Z-{wanted['backup']}"]
    url = glob.escape(records.source_url(wanted))
    return [url, url.rpartition("/")[0], *([f"{url}/*"] if with_all_below else [])]  # the path may name a file


def is_held(location: str, patterns: list[str]) -> bool:
    """Whether a restore still needs the backup at this location, so that it must not be deleted.

    Args:
        location: The backup's s3:// or pvc:// URL, as in its status.location.
        patterns: The result of `held_backups`.
    """
    return any(fnmatch.fnmatchcase(location, pattern) for pattern in patterns)


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        functions = (backup_data, backup_outcome, backup_record, backup_request, held_backups, is_held)
        return {function.__name__: function for function in functions}
