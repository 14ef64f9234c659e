"""When a store's next backup is due, which backup objects have had their day, and whether all is well."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from ..module_utils.kube import pods
from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..plugin_utils import records
from ..plugin_utils.backup_names import DUE, scheduled_at, scheduled_name
from ..plugin_utils.schedule import Rhythm, time_text

RETRY_SECONDS = 300
FAILURES_KEPT = 3


def backup_schedule(cr: Object, backups: list[Object], serving: bool, now: float) -> Object:
    """`backups` are this very cluster's. `due` is set when one is to be made now; `wake_in` is in seconds.

    What status says is only a help: without it, the schedule goes on from the backup objects.
    """
    settings, now = plain(cr["spec"]["backup"]), int(now)
    own = [
        each
        for each in plain(backups)
        if pods.not_terminating(each) and each["spec"]["cluster"] == cr["metadata"]["name"]
    ]
    backups = sorted(map(_with_record, own), key=lambda each: each["asked"])
    scheduled = [each for each in backups if scheduled_at(each)]
    status = plain(cr.get("status", {}).get("backup", {}))
    if not (serving or backups):  # the resource may be starting again empty, and then these are about other data
        status |= dict.fromkeys(status.keys() & {"lastDue", "lastGood", "lastGoodTime"})
    status = _with_last_good(status, backups)
    plan: Object = {"due": None, "wake_in": [], "problems": [], "expired": _expired(scheduled), "max_age": None}
    try:
        rhythm = Rhythm(settings, "spec.backup") if settings.keys() & {"interval", "schedule"} else None
    except ValueError as error:
        rhythm, plan["problems"] = None, [str(error)]
    good = status.get("lastGoodTime") and pods.timestamp(status["lastGoodTime"])
    if not rhythm:
        status |= {"next": None} if plan["problems"] else dict.fromkeys(("next", "since", "lastDue"))
        return plan | {"status": status, "age_since": good, "condition": _health(status, backups, plan, False)}

    since = pods.timestamp(status.setdefault("since", time_text(now)))
    dues = [
        status.get("lastDue"),
        *(pods.annotations_of(each).get(DUE) or time_text(each["asked"]) for each in scheduled),
    ]
    last = max((pods.timestamp(due) for due in dues if due), default=None)
    upcoming = since if last is None and rhythm.interval else rhythm.after(last or since)
    retry = scheduled[-1]["asked"] + RETRY_SECONDS if scheduled and _phase(scheduled[-1]) == "Failed" else math.inf
    if serving and now >= min(upcoming, retry) and all(_phase(each) in ("Completed", "Failed") for each in scheduled):
        last = now if last is None else rhythm.latest(upcoming, now) if now >= upcoming else last
        upcoming = rhythm.after(last)
        plan["due"] = {"time": time_text(last), "name": scheduled_name(cr["metadata"]["name"], now)}
    # The next one has time to run, and to be tried again, before it is late.
    start = good or since
    expected = rhythm.after(max(start, since))
    late = expected + max(RETRY_SECONDS, min(rhythm.after(expected) - expected, settings["timeoutSeconds"]))
    plan |= {
        "max_age": late - start,
        "wake_in": [math.ceil(t - now) for t in (upcoming, retry, late) if now < t < math.inf],
    }
    status |= {"lastDue": None if last is None else time_text(last), "next": time_text(upcoming)}
    return plan | {"status": status, "age_since": start, "condition": _health(status, scheduled, plan, now >= late)}


def _with_record(backup: Object) -> Object:
    """With the result in its record as its status, and with the time at which it was first `asked` for."""
    record = records.record_of_backup(backup)
    status = backup.get("status", {}) | record.get("result", {})
    return backup | {"status": status, "asked": scheduled_at(backup) or pods.timestamp(record["created"])}


def _with_last_good(status: Object, backups: list[Object]) -> Object:
    """Status remembers it, in case its object is deleted."""
    good = [(each["status"]["time"], each["metadata"]["name"]) for each in backups if _phase(each) == "Completed"]
    time, name = max([(status.get("lastGoodTime") or "", status.get("lastGood") or ""), *good])
    return status | ({"lastGood": name, "lastGoodTime": time} if time else {})


def _expired(scheduled: list[Object]) -> list[str]:
    """Those whose data a later Job has pruned, and all but the last few failures."""
    done = [each for each in scheduled if _phase(each) == "Completed"]
    pruners = [each for each in done if "keptSince" in each["status"]]
    last = {_home(each): each["status"] for each in pruners}
    pruned = [
        each
        for each in done
        if (left := last.get(_home(each)))
        if each["status"]["time"] < left["keptSince"] and not _is_spared(each["status"]["time"], left)
    ]
    failed = [each for each in scheduled if _phase(each) == "Failed"]
    return [each["metadata"]["name"] for each in pruned + failed[:-FAILURES_KEPT]]


def _is_spared(time: str, left: Object) -> bool:
    spans = (span.split("/") for span in left.get("spared", []))
    return any(span[0] <= time <= span[-1] for span in spans)


def _health(status: Object, backups: list[Object], plan: Object, overdue: bool) -> dict[str, str]:
    last = next((each for each in reversed(backups) if _phase(each) in ("Completed", "Failed")), None)
    good = status.get("lastGoodTime")
    known = f"The last good backup is {status['lastGood']}, of {good}." if good else "There is no good backup yet."
    if plan["problems"]:
        verdict = "False", "InvalidSchedule", plan["problems"][0]
    elif last and _phase(last) == "Failed" and not (good and pods.timestamp(good) > last["asked"]):
        verdict = "False", "BackupFailed", f"{last['metadata']['name']} failed: {last['status']['failure']} {known}"
    elif overdue:
        waiting = pods.condition(backups[-1], "Ready").get("message", "") if backups and backups[-1] is not last else ""
        verdict = "False", "Overdue", f"{known} {waiting}".strip()
    elif last and "pruneError" in last["status"]:
        verdict = "False", "PruningFailed", f"Old backups pile up: {last['status']['pruneError']}. {known}"
    else:
        verdict = ("True", "BackedUp", known) if good else ("Unknown", "NoBackupYet", known)
    return {"type": "BackupHealthy", **dict(zip(("status", "reason", "message"), verdict, strict=True))}


def _home(backup: Object) -> str:
    return str(backup["status"]["location"].rpartition("/")[0])


def _phase(backup: Object) -> str | None:
    phase: str | None = backup.get("status", {}).get("phase")
    return phase


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"backup_schedule": backup_schedule}
