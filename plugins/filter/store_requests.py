"""The filters for roles/store/tasks/requests.yml. plugin_utils/chores.py has the rules."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ..module_utils.kube.pods import Object, annotations_of, not_terminating
from ..module_utils.plain import plain
from ..plugin_utils import chores

_LONGEST_REQUEST = 200  # the record is copied to every PVC


def store_requests(cr: Object, record: Object, health: Object, facts: Object) -> Object:
    """Returns the state of the restart and the failover that the store's annotations ask for.

    Args:
        health: The fact store_health.
        facts: The store's `pods`, its failover `groups` as this run has last observed them, and `now`.

    Returns:
        What to store and to report.
        record: The key `requests` of the record. Null without a request.
        status: The field `requests` of the status.
        pod_patches: They put the annotation rolecall.dev/restart on the pods that must restart, and on no others.
        events: For each request whose phase has changed, the options of rolecall.ops.event.
        health: Changes to store_health, so that the store is not Ready before a request is carried out.
        is_due: Whether any of that has something to do.
    """
    known, status = plain(record.get("requests", {})), cr.get("status", {})
    entries = {}
    for name, annotation in (("restart", chores.RESTART), ("failover", chores.FAILOVER)):
        before = known.get(name, {})
        if not (request := _request(cr, annotation)):
            continue
        if before.get("request") != request and not status.get("formed"):
            entries[name] = chores.before_forming(request)
        elif name == "restart":
            entries[name] = chores.restart(request, before, facts["pods"], health)
        else:
            entries[name] = chores.failover(request, before, plain(facts["groups"]), health, facts["now"])
    shown = {name: {key: entry[key] for key in ("request", "phase", "message")} for name, entry in entries.items()}
    patches = _pod_patches(entries.get("restart", {}), facts["pods"])
    changes = _health_changes(entries, health)
    return {
        "record": entries or None,
        "status": shown or None,
        "pod_patches": patches,
        "events": [_event(name, entry) for name, entry in entries.items() if entry != known.get(name)],
        "health": changes,
        "is_due": bool(entries != known or shown != status.get("requests", {}) or patches or changes),
    }


def requested_failover(cr: Object, record: Object) -> Object:
    """Returns what a store's runbook must know about a requested failover.

    Returns:
        Two lists of pod names.
        to: The pods to promote. Empty unless a request has been accepted and is not finished.
        keep: The pods that a request has left as leaders. Do not move them for a better spread.
    """
    entry, request = record.get("requests", {}).get("failover", {}), _request(cr, chores.FAILOVER)
    return {
        "to": list(entry.get("to", [])) if entry.get("request") == request else [],
        "keep": list(entry.get("keep", [])) if request else [],
    }


def _request(cr: Object, annotation: str) -> str:
    return str(annotations_of(cr).get(annotation, ""))[:_LONGEST_REQUEST]


def _pod_patches(restart: Object, pods: Sequence[Object]) -> list[Object]:
    """The UID makes a patch fail on a pod that has been replaced since it was read."""
    patches = []
    for pod in filter(not_terminating, pods):
        mark = restart["request"] if chores.pod_id(pod) in restart.get("pods", []) else None
        if annotations_of(pod).get(chores.RESTART) != mark:
            metadata = {key: pod["metadata"][key] for key in ("name", "uid")} | {"annotations": {chores.RESTART: mark}}
            patches.append({"apiVersion": "v1", "kind": "Pod", "metadata": metadata})
    return patches


def _health_changes(entries: Object, health: Object) -> Object:
    running = [name for name, entry in entries.items() if entry["phase"] == chores.RUNNING]
    if running and health["ready"]:
        reason = {"restart": "RollingUpdate", "failover": "FailingOver"}[running[0]]
        return {"ready": False, "reason": reason, "message": entries[running[0]]["message"], "requeue_after": "1s"}
    # A Stalled store has no timer of its own, and a failover must not miss its deadline.
    return {"requeue_after": "1s"} if "failover" in running or (running and health["stalled"]) else {}


def _event(name: str, entry: Object) -> Object:
    is_good = entry["phase"] in (chores.RUNNING, chores.COMPLETED)
    reason = name.capitalize() + ("Started" if entry["phase"] == chores.RUNNING else entry["phase"])
    return {"type": "Normal" if is_good else "Warning", "reason": reason, "message": entry["message"]}


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {function.__name__: function for function in (requested_failover, store_requests)}
