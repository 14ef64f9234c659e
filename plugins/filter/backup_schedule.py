"""Plans a store's scheduled backups: which is due, which objects have expired, and the BackupHealthy condition."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from ..module_utils.kube import pods
from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..plugin_utils import records
from ..plugin_utils.backup_names import DUE, HAS_NEWER, scheduled_at, scheduled_name
from ..plugin_utils.schedule import Schedule, time_text

RETRY_SECONDS = 300
FAILURES_KEPT = 3


def backup_schedule(cr: Object, backups: list[Object], serving: bool, now: float) -> Object:
    """Works out which scheduled backup of a store is due, and which backup objects have expired.

    The previous status is optional: without it, the schedule continues from the backup objects.

    Args:
        backups: The backup objects of this store. Unless `must_read_all_backups`, the recent ones are enough.
        serving: Whether the store has data to back up.

    Returns:
        The plan for this run.
        due: The `name` and `time` of the backup to create now, or null.
        expired: The names of the backup objects to delete.
        to_label: The names of the backup objects that need the label rolecall.dev/has-newer.
        requeue_in: The seconds until each later deadline.
        waits_for_data: Whether a backup is due, and the store has no data yet.
        problems: An error message for an invalid schedule.
        status: The new status.backup.
        condition: The BackupHealthy condition.
        last_good_pvc: The name of the PVC that the last good backup was written to, or null.
        last_good_is_missing: That PVC has been replaced by one that does not have the backup.
        age_since: The Unix time of the last good backup, or else of when the schedule began.
        max_age: The age in seconds at which the next backup is overdue, or null if there is no schedule.
    """
    settings, now = plain(cr["spec"]["backup"]), int(now)
    backups = _own(cr, backups)
    scheduled = [each for each in backups if scheduled_at(each)]
    status = plain(cr.get("status", {}).get("backup", {}))
    # The resource may be starting again with no data. These fields would then describe backups of its old data.
    if not (serving or backups):
        status |= dict.fromkeys(status.keys() & {"lastDue", "lastGood", "lastGoodTime"})
    status = _with_last_good(status, backups)
    plan: Object = {"due": None, "requeue_in": [], "problems": [], "expired": _expired(scheduled), "max_age": None}
    good: Object = next((each for each in backups if each["metadata"]["name"] == status.get("lastGood")), {})
    plan |= {
        "to_label": [name for name in _newly_superseded(backups) if name not in plan["expired"]],
        "waits_for_data": False,
        "last_good_pvc": good.get("status", {}).get("source", {}).get("pvc", {}).get("claimName"),
        "last_good_is_missing": good.get("is_missing", False),
    }
    try:
        schedule = Schedule(settings, "spec.backup") if settings.keys() & {"interval", "schedule"} else None
    except ValueError as error:
        schedule, plan["problems"] = None, [str(error)]
    last_good = status.get("lastGoodTime") and pods.timestamp(status["lastGoodTime"])
    if not schedule:
        status |= {"next": None} if plan["problems"] else dict.fromkeys(("next", "since", "lastDue"))
        return plan | {"status": status, "age_since": last_good, "condition": _health(cr, status, backups, plan, False)}

    since = pods.timestamp(status.setdefault("since", time_text(now)))
    dues = [
        status.get("lastDue"),
        *(pods.annotations_of(each).get(DUE) or time_text(each["requested_at"]) for each in scheduled),
    ]
    last = max((pods.timestamp(due) for due in dues if due), default=None)
    upcoming = since if last is None and schedule.interval else schedule.after(last or since)
    retry = (
        scheduled[-1]["requested_at"] + RETRY_SECONDS if scheduled and _phase(scheduled[-1]) == "Failed" else math.inf
    )
    if serving and now >= min(upcoming, retry) and all(_phase(each) in ("Completed", "Failed") for each in scheduled):
        last = now if last is None else schedule.latest(upcoming, now) if now >= upcoming else last
        upcoming = schedule.after(last)
        plan["due"] = {"time": time_text(last), "name": scheduled_name(cr["metadata"]["name"], now)}
    # The next backup gets time to run, and to be retried, before it counts as overdue.
    start = last_good or since
    expected = schedule.after(max(start, since))
    overdue_at = expected + max(RETRY_SECONDS, min(schedule.after(expected) - expected, settings["timeoutSeconds"]))
    plan |= {
        "max_age": overdue_at - start,
        "waits_for_data": not serving and now >= upcoming,
        "requeue_in": [math.ceil(t - now) for t in (upcoming, retry, overdue_at) if now < t < math.inf],
    }
    status |= {"lastDue": None if last is None else time_text(last), "next": time_text(upcoming)}
    return plan | {
        "status": status,
        "age_since": start,
        "condition": _health(cr, status, scheduled, plan, now >= overdue_at),
    }


def must_read_all_backups(cr: Object, recent: list[Object]) -> bool:
    """Whether `backup_schedule` needs the older backups too. A store may have a thousand, so most runs do without.

    They matter when a backup has just completed, since it may have pruned some, and when the latest has been deleted.

    Args:
        recent: The store's backup objects that lack the label rolecall.dev/has-newer.
    """
    backups = _own(cr, recent)
    reported = cr.get("status", {}).get("backup", {}).get("lastGood")
    return bool(_newly_superseded(backups)) or not reported or reported != _with_last_good({}, backups).get("lastGood")


def _own(cr: Object, backups: list[Object]) -> list[Object]:
    """The store's backups with their records, oldest first."""
    name = cr["metadata"]["name"]
    own = [each for each in plain(backups) if pods.not_terminating(each) and each["spec"]["cluster"] == name]
    return sorted(map(_with_record, own), key=lambda each: each["requested_at"])


def _newly_superseded(backups: list[Object]) -> list[str]:
    """The names of the completed backups that are in no sense the latest, and do not say so yet."""
    done = [each for each in backups if _phase(each) == "Completed"]
    by_time = sorted(done, key=lambda each: (each["status"]["time"], each["metadata"]["name"]))
    latest = [*done[-1:], *by_time[-1:], *list(filter(scheduled_at, done))[-1:]]
    return [
        each["metadata"]["name"]
        for each in done
        if each not in latest and HAS_NEWER not in each["metadata"].get("labels", {})
    ]


def _with_record(backup: Object) -> Object:
    """The backup with its record's result merged into its status, and with the time of its first request."""
    record = records.record_of_backup(backup)
    status = backup.get("status", {}) | record.get("result", {})
    requested_at = scheduled_at(backup) or pods.timestamp(record["created"])
    return backup | {"status": status, "requested_at": requested_at, "is_missing": "missing" in record}


def _with_last_good(status: Object, backups: list[Object]) -> Object:
    """The status with the latest good backup. The previous value counts too, in case that object was deleted."""
    completed = [(each["status"]["time"], each["metadata"]["name"]) for each in backups if _phase(each) == "Completed"]
    time, name = max([(status.get("lastGoodTime") or "", status.get("lastGood") or ""), *completed])
    return status | ({"lastGood": name, "lastGoodTime": time} if time else {})


def _expired(scheduled: list[Object]) -> list[str]:
    """The names of the backup objects to delete: those whose data was pruned, and all but the last few failures."""
    done = [each for each in scheduled if _phase(each) == "Completed"]
    pruners = [each for each in done if "keptSince" in each["status"]]
    last = {_parent_folder(each): each["status"] for each in pruners}
    pruned = [
        each
        for each in done
        if (prune_result := last.get(_parent_folder(each)))
        if each["status"]["time"] < prune_result["keptSince"] and not _is_spared(each["status"]["time"], prune_result)
    ]
    failed = [each for each in scheduled if _phase(each) == "Failed"]
    return [each["metadata"]["name"] for each in pruned + failed[:-FAILURES_KEPT]]


def _is_spared(time: str, prune_result: Object) -> bool:
    """Whether a pruning Job kept the backup of this time as an exception. `spared` lists FIRST/LAST time ranges."""
    spans = (span.split("/") for span in prune_result.get("spared", []))
    return any(span[0] <= time <= span[-1] for span in spans)


def _health(cr: Object, status: Object, backups: list[Object], plan: Object, overdue: bool) -> dict[str, str]:
    """The BackupHealthy condition."""
    last = next((each for each in reversed(backups) if _phase(each) in ("Completed", "Failed")), None)
    last_good = status.get("lastGoodTime")
    known = (
        f"The last good backup is {status['lastGood']}, from {last_good}."
        if last_good
        else "There is no good backup yet."
    )
    if plan["problems"]:
        verdict = "False", "InvalidSchedule", plan["problems"][0]
    elif last and _phase(last) == "Failed" and not (last_good and pods.timestamp(last_good) > last["requested_at"]):
        verdict = "False", "BackupFailed", f"{last['metadata']['name']} failed: {last['status']['failure']} {known}"
    elif overdue:
        waiting = pods.condition(backups[-1], "Ready").get("message", "") if backups and backups[-1] is not last else ""
        backup_kind = cr["kind"].replace("Cluster", "Backup").lower()
        advice = waiting or f"Check `kubectl -n {cr['metadata']['namespace']} get {backup_kind}s,jobs`."
        verdict = "False", "Overdue", f"The scheduled backup is overdue. {known} {advice}"
    elif last and "pruneError" in last["status"]:
        verdict = "False", "PruningFailed", f"Old backups could not be deleted: {last['status']['pruneError']}. {known}"
    elif last and "pruneNote" in last["status"]:
        verdict = "True", "BackedUp", f"{known} {last['status']['pruneNote']}"
    else:
        verdict = ("True", "BackedUp", known) if last_good else ("Unknown", "NoBackupYet", known)
    return {"type": "BackupHealthy", **dict(zip(("status", "reason", "message"), verdict, strict=True))}


def _parent_folder(backup: Object) -> str:
    return str(backup["status"]["location"].rpartition("/")[0])


def _phase(backup: Object) -> str | None:
    phase: str | None = backup.get("status", {}).get("phase")
    return phase


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"backup_schedule": backup_schedule, "must_read_all_backups": must_read_all_backups}
