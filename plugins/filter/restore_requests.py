"""Decides which restore object a store carries out, and reports each one's progress. All kinds of store share this.

A restore object is identified by its name and spec, because those stay the same when it is created again. The store's
record lists under `restores` the ones that have changed its data or have ended, and none of them is started again.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..module_utils.findings import name_list
from ..module_utils.kube import pods
from ..module_utils.kube.manifests import checksum_of
from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..plugin_utils import records
from ..plugin_utils.schedule import time_text
from .store_record import ARRIVAL_SECONDS

RESTORE_FROM = "creation"  # the ID of the restore that spec.restoreFrom asks for
_SAME_APPLY_SECONDS = 60  # a restore and a cluster created this close in time may come from one `kubectl apply`
_STATUS_FIELDS = ("phase", "message", "location", "keys", "revision")
_DETAILED_ENTRIES = 10  # for older restores, the record keeps only the phase and the time
# The reasons with which a store is Stalled when a restore may be the way out.
_NEEDS_RESTORE = (
    "DataLost",
    "PrimaryUnreachable",
    "QuorumLost",
    "ShardUnreachable",
    "SlotsLost",
    "VolumeDamaged",
    "VolumesMissing",
)


def restore_id(restore: Object) -> str:
    """Returns the ID of a restore object. It leaves out inheritedMetadata, so that a new label repeats nothing."""
    spec = {name: value for name, value in plain(restore["spec"]).items() if name != "inheritedMetadata"}
    return checksum_of([restore["metadata"]["name"], spec])


def request_of(restore: Object, job_prefix: str, now: float) -> Object:
    """Returns what a store's steps need to know about the restore object that it carries out."""
    return {
        "id": restore_id(restore),
        "uid": restore["metadata"]["uid"],
        "spec": restore["spec"],
        "job": f"{job_prefix}-restore-{restore_id(restore)[:8]}",
        "created": pods.created(restore),
        "is_new": now < pods.created(restore) + ARRIVAL_SECONDS,  # its backup object may not have been created yet
    }


def restore_requests(record: Object, cr: Object, restores: list[Object]) -> Object:
    """Chooses among the restore objects of a store.

    Returns the one to carry out as `wanted`, or null, and the record's `restores` with the outcome of all others.

    Args:
        restores: The restore objects of the namespace, such as its EtcdRestores.
    """
    record = plain(record)
    ended, waiting = dict(record.get("restores", {})), []
    for restore in (each for each in plain(restores) if each["spec"]["cluster"] == cr["metadata"]["name"]):
        if restore_id(restore) in ended:
            continue
        if outcome := _known_outcome(restore, record):
            ended[restore_id(restore)] = outcome
        elif pods.not_terminating(restore):
            waiting.append(restore)
    waiting.sort(key=lambda each: (pods.created(each), each["metadata"]["name"]))
    wanted = None
    for restore in waiting:
        if failure := _why_rejected(restore, waiting, record, cr):
            ended[restore_id(restore)] = {"phase": "Failed", "message": failure, "uid": restore["metadata"]["uid"]}
        else:
            wanted = restore
    return {"wanted": wanted, "restores": ended or None}


def restore_entered(record: Object, restore: Object, now: float) -> Object:
    """Returns the changes that write the state of a restore to the record. `restore` is like status.restore."""
    record, restore = plain(record), plain(restore)
    ended = record.get("restores", {})
    # An earlier restore that is still Growing has restored its data, so it counts as Completed.
    if restore["phase"] == "Growing":
        superseded = {
            "phase": "Completed",
            "message": "The data was restored. The old PVCs are kept, because a later restore followed.",
        }
        ended = {key: each | superseded if each["phase"] == "Growing" else each for key, each in ended.items()}
    if restore["id"] != RESTORE_FROM:
        entry = {key: value for key, value in restore.items() if key not in ("id", "keepOldVolumes")}
        # A restore that was started by an operator without records has its UID as its ID.
        key = next((key for key, each in ended.items() if each.get("uid") == restore["id"] != key), restore["id"])
        ended = ended | {key: {"time": time_text(now)} | record.get("restores", {}).get(key, {}) | entry}
    older = sorted(ended, key=lambda key: ended[key].get("time", ""))[:-_DETAILED_ENTRIES]
    ended = ended | {key: {name: ended[key][name] for name in ("phase", "time") if name in ended[key]} for key in older}
    shown = {key: value for key, value in restore.items() if key != "uid"}
    return {"restores": ended or None} | ({} if restore["phase"] in ("Running", "Failed") else {"restore": shown})


def restore_status(restore: Object, clusters: list[Object], kinds: list[str]) -> Object:
    """Returns the `status` of a restore object, and the `record` to write on it or null.

    `is_repeat` is true if an earlier object with the same name and spec has already run.

    Args:
        restore: A restore object, such as an EtcdRestore.
        clusters: A list with its store, or [] if that does not exist.
        kinds: The kinds that this store may have.
    """
    own, name = records.own_record(restore), restore["spec"]["cluster"]
    if own.get("request") == restore_id(restore):
        return {"status": own["result"], "record": None, "is_repeat": False}
    record = records.record_of_store(clusters[0], []) if clusters else {}
    entry = record.get("restores", {}).get(restore_id(restore)) or _known_outcome(restore, record)
    if not entry or entry["phase"] == "Running":
        return {"status": _progress(restore, clusters, kinds, entry), "record": None, "is_repeat": False}
    status = {"message": ""} | {key: value for key, value in entry.items() if key in _STATUS_FIELDS}
    if status["phase"] not in records.FINAL:
        return {"status": status, "record": None, "is_repeat": False}
    is_repeat = entry.get("uid") != restore["metadata"]["uid"]
    if is_repeat:
        ended = "was carried out" if status["phase"] == "Completed" else "failed"
        when = f"at {entry['time']}" if "time" in entry else "before"
        status["message"] = (
            f"{_article(restore).capitalize()} {restore['kind']} with this name and spec {ended} {when}, "
            f"and is not run again. To restore {name} now, create one with another name. {status['message']}"
        ).strip()
        # The cluster is down again, and someone has applied the last recovery's file. Completed would mislead them.
        if pods.condition(clusters[0], "Stalled").get("reason") in _NEEDS_RESTORE:
            return {"status": {"phase": "Pending", "message": status["message"]}, "record": None, "is_repeat": True}
    written = records.new_record(restore) | {"request": restore_id(restore), "result": status}
    return {"status": status, "record": written, "is_repeat": is_repeat}


def _progress(restore: Object, clusters: list[Object], kinds: list[str], entry: Object | None) -> Object:
    """Returns the status of a restore that has not replaced the data yet."""
    name = restore["spec"]["cluster"]
    if not clusters:
        message = f"spec.cluster: there is no {' or '.join(kinds)} {name} in this namespace."
        return {"phase": "Pending", "message": message}
    ready_message = pods.condition(clusters[0], "Ready").get("message", "")
    if entry:  # The store is closed for this restore, so its state is the restore's.
        return {"phase": "Running", "message": f"{entry.get('message', '')} {ready_message}".strip()}
    current = clusters[0].get("status", {}).get("restore", {})
    if current.get("id") == restore_id(restore) and current.get("phase") in ("Running", "Growing"):
        return {"phase": "Running", "message": current["message"]}
    message = f"Waiting for {clusters[0]['kind']} {name} to start it. Its spec must be valid. {ready_message}"
    return {"phase": "Pending", "message": message.strip()}


def _known_outcome(restore: Object, record: Object) -> Object | None:
    """Returns the outcome of a restore that `restores` in the record does not list, or None if it has none yet.

    It comes from the object's own record or status, or from the last restore as an older operator stored it, by UID.
    """
    own, uid, last = records.own_record(restore), restore["metadata"]["uid"], record.get("restore", {})
    found = plain(restore.get("status", {}))
    if own.get("request") == restore_id(restore):
        found = own["result"]
    elif last.get("id") == uid and last["phase"] != "Running":
        found = last
    elif found.get("phase") == "Growing":
        found = found | {"phase": "Completed"}
    if found.get("phase") not in ("Growing", *records.FINAL):
        return None
    return {key: value for key, value in found.items() if key in _STATUS_FIELDS} | {"uid": uid}


def _why_rejected(restore: Object, waiting: list[Object], record: Object, cr: Object) -> str | None:
    """Returns why a waiting restore must not run, or None.

    A restore that is created together with its cluster may be an old one that was left in a Git repository.
    """
    name, kind, created = cr["metadata"]["name"], restore["kind"], pods.created(restore)
    created_together = [each for each in waiting if pods.created(each) <= pods.created(cr) + _SAME_APPLY_SECONDS]
    advice = f"Nothing was restored. If you want this restore, create {_article(restore)} {kind} with another name"
    if created < pods.timestamp(record["created"]) - _SAME_APPLY_SECONDS:
        return f"This {kind} is older than {cr['kind']} {name}, so it is not meant for it. {advice}."
    if "adopted" in record and created <= record["adopted"] + ARRIVAL_SECONDS:
        return (
            f"This {kind} was created together with PVCs that have no record, so it may have run before. "
            f"{advice} after {time_text(record['adopted'] + ARRIVAL_SECONDS)}."
        )
    if not record.get("formed") and restore in created_together:
        if "restoreFrom" in cr["spec"]:
            return f"This {kind} was created together with {name}, which has spec.restoreFrom. {advice}."
        if len(created_together) > 1:
            choices = name_list(each["metadata"]["name"] for each in created_together)
            return f"Several restores were created together with {name}, in no known order: {choices}. {advice}."
    return None if restore is waiting[-1] else f"A later {kind} of the same cluster runs instead."


def _article(restore: Object) -> str:
    return "an" if restore["kind"][0] in "AEIOU" else "a"


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {function.__name__: function for function in (restore_entered, restore_requests, restore_status)}
