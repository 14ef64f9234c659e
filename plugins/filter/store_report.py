"""Adds what all stores share to a store's own health: holds, the wait for a rollout, timers and the record."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from ..module_utils.findings import AT_ONCE, STEP_SKIPPED, name_list
from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..plugin_utils import steps
from ..plugin_utils.schedule import seconds
from .store_record import status_for_record

_LONGEST_WAIT_SECONDS = 30
_POLL = "5s"
_POLL_WHILE_REFUSED = "10s"
_POLL_WHILE_READY = "1m"
_POLL_WHILE_HELD = "5s"  # a hold may last for days, so the store is not polled as often as during a change


def steps_with_result(taken: list[Object], result: Object) -> list[Object]:
    """Returns the steps that the run has taken. One that must be retried has `deferred`, which says why.

    Args:
        taken: The fact store_steps_taken.
        result: The fact store_step_result, which the last step registered.
    """
    return steps.with_result(plain(taken), plain(result))


def store_report(health: Object, run: Object) -> Object:
    """Returns the options of rolecall.ops.report, and the changes to the store's `record`.

    Args:
        health: From the store's own filter. It has `ready`, `stalled`, `reason`, `message`, `requeue_after`,
            `conditions`, `status`, optionally `ahead` and more changes to the `record`, and `rollout`. The last has
            three booleans: a restart `waits` for the maintenance window or a turn, some pod is `outdated`, and some
            pod is `restarting`.
        run: The variable store_run of the role `store`.
    """
    report, run = plain(health), plain(run)
    rollout, gate, held = report.pop("rollout"), run["rollout_gate"], run["held"]
    if report["reason"] == "InvalidSpec":
        report["reason"] = run["spec_error_reason"]
    # A held rollout asks for no turn, since it would keep other stores from theirs.
    rollout_hold = steps.hold_on(run["rollout_step"], run["holds"])
    if rollout["waits"] and not report["stalled"]:
        waiting = {key: gate[key] for key in ("reason", "message", "requeue_after")}
        report |= {"ready": False} | ({"reason": STEP_SKIPPED} if rollout_hold else waiting)
        held = [*held, {"message": "Restarting outdated pods.", "hold": rollout_hold}] if rollout_hold else held
    report = _with_refusals(report, run.get("pod_refusals"))
    rolls = not rollout_hold and ((gate["open"] and rollout["waits"]) or (gate["allowed"] and rollout["outdated"]))
    keeps_turn = rolls or (run["has_turn"] and rollout["restarting"])
    report["wants_turn"] = bool(keeps_turn and not (report["ready"] or report["stalled"]))
    report = _with_holds(report, held, acted=any(step["reason"] for step in run["taken"]))
    report["message"] = " ".join([report["message"], *run.get("notes", [])])
    if report["ready"] and run["settled"]:
        report["status"] |= {"settled": run["settled"], "begun": None}
    # The operator obeys the timer of a store that is not Ready, even if that is days away, as a certificate's is.
    timers = run["timers"] + ([] if report["ready"] else [_LONGEST_WAIT_SECONDS])
    if report["ready"] and run.get("backup_waits_for_data"):  # the schedule ran before the store had formed
        timers.append(1)
    if report["ready"]:  # its period is hours, and a hold may end by the clock
        timers += [seconds(each) for each in (report["requeue_after"], held and _POLL_WHILE_READY) if each]
    if timers and (report["ready"] or not report["requeue_after"]):
        report["requeue_after"] = f"{math.ceil(min(timers))}s"
    return {"ahead": None} | report | {"record": status_for_record(report["status"]) | report.get("record", {})}


def _with_refusals(report: Object, refusals: list[Object] | None) -> Object:
    """Quotes why Kubernetes refuses pods. `refusals` is None if no pod is missing.

    A refusal changes no object that the run has read, so the store polls for it, and for its end.
    """
    if refusals is None or report["ready"]:
        return report
    if not refusals:
        return report | {"requeue_after": min(report["requeue_after"] or _POLL, _POLL, key=seconds)}
    others = f" It also refuses those of {name_list(each['name'] for each in refusals[1:])}." if refusals[1:] else ""
    message = (
        f"Kubernetes refuses a pod of StatefulSet {refusals[0]['name']}: {refusals[0]['message'].rstrip('.')}.{others} "
        "Change the spec or the namespace so that it is allowed, and the pod is then created."
    )
    is_working = report["requeue_after"] == AT_ONCE  # on other pods, which need not wait for this one
    poll = {} if is_working else {"requeue_after": _POLL_WHILE_REFUSED}
    if report["stalled"]:
        return report | poll | {"message": f"{report['message']} {message}"}
    return report | poll | {"stalled": True, "reason": "PodRefused", "message": f"{message} {report['message']}"}


def _with_holds(report: Object, held: list[Object], acted: bool) -> Object:
    """Shows the held steps in the condition Held and in the message.

    The hold also gives the reason, unless the store is Ready or Stalled, or another step has acted.
    """
    if not held:
        return report | {"conditions": [*report["conditions"], {"type": "Held", "status": "Absent", "reason": "None"}]}
    reason = held[0]["hold"]["reason"]
    holds = " ".join(dict.fromkeys(each["hold"]["message"].rstrip(". ") + "." for each in held))
    message = f"{holds} Held back: {' '.join(dict.fromkeys(each['message'] for each in held))}"
    if reason == steps.SPEC_CHANGED:
        return _with_holds(report, [], acted) | {
            "ready": False,
            "reason": reason,
            "message": message,
            "requeue_after": AT_ONCE,
        }
    condition = {"type": "Held", "status": "True", "reason": reason, "message": message}
    report = report | {"conditions": [*report["conditions"], condition]}
    if report["ready"] or report["stalled"] or acted:
        return report | {"message": f"{report['message']} {message}"}
    details = "" if report["reason"] == STEP_SKIPPED else f" {report['message']}"
    poll = report["requeue_after"] and max(report["requeue_after"], _POLL_WHILE_HELD, key=seconds)
    return report | {"reason": reason, "message": message + details, "requeue_after": poll}


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {function.__name__: function for function in (steps_with_result, store_report)}
