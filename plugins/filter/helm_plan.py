"""The one step that a Helm release needs now, and what its resource's status says."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from ..module_utils.findings import AT_ONCE, Finding
from ..module_utils.kube.manifests import checksum_of
from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..plugin_utils.object_health import FAILED, READY
from ..plugin_utils.schedule import seconds
from .api_faults import passing_fault

_RETRY_AFTER = 60  # since each attempt makes a revision


def helm_plan(history: Object, wanted: Object, health: list[Object], record: Object, now: float) -> Object:
    """`wanted` has the `chart`, its `version` and `digest`, the `config`, a `timeout` and the `retry` annotation.

    `record` is status.release, and the result has it as it will be once the `action` is done.
    """
    history, wanted, health, record = map(plain, (history, wanted, health, record))
    last, current = history["last"], history["current"]
    record = record if last else {}  # it may be of an earlier resource of this name, whose release is gone
    checksum = checksum_of([wanted[name] for name in ("version", "digest", "config")])
    attempt, following = checksum_of([checksum, wanted["retry"]]), last["revision"] + 1 if last else 1
    is_recorded = bool(current and record.get("revision") == current["revision"] and record.get("checksum"))
    running = record["checksum"] if is_recorded else checksum if _matches(current, wanted) else None
    failed = record.get("failed") if (record.get("failed") or {}).get("attempt") == attempt else None
    record = {"healthy": record.get("healthy"), "failed": failed, "checksum": running} | _facts(current)
    way_back = record["healthy"] if (record["healthy"] or {}).get("revision") in history["revisions"] else None

    def plan(action: str | None, finding: Finding, **more: Any) -> Object:
        is_ready = finding.reason == "Healthy"
        return {"action": action, "ready": is_ready, **finding._asdict(), "record": record, **more}

    def roll_back(why: str, to: Object) -> Object:
        if _matches(last, wanted) and not failed:  # first into status, or a killed run would try the upgrade again
            record["failed"] = {"attempt": attempt, "message": why}
            return plan(None, Finding("RollingBack", why, requeue_after=AT_ONCE))
        record.update(revision=following, checksum=to.get("checksum"))
        return plan("roll_back", Finding("RollingBack", why, requeue_after=AT_ONCE), to=to["revision"])

    if last and last["chart"] != wanted["chart"]:
        message = f"A release of this name exists, of the chart {last['chart']}. Uninstall it, or use another name."
        return plan(None, Finding("ReleaseTaken", message, stalled=True))
    if last and last["status"] not in ("deployed", "failed"):
        return plan("discard", Finding("Interrupted", f"Revision {last['revision']} was cut short.", False, AT_ONCE))
    if last and last["status"] == "failed":
        wait = math.ceil(last["time"] + _RETRY_AFTER - now)
        # What only met a bad moment of the API server is no reason to give the spec up.
        may_do_better = not current or passing_fault({"msg": last["description"]})
        is_repeat = last["description"].startswith("Rollback") or (may_do_better and _matches(last, wanted))
        if is_repeat and wait > 0:
            return plan(None, Finding("ReleaseFailed", last["description"], True, f"{wait}s"))
        if current and not (is_repeat and not failed):
            return roll_back(last["description"], way_back or {"revision": current["revision"], "checksum": running})
    elif current and (running == checksum or failed):
        unwell = [each for each in health if each["state"] != READY]
        trouble = " ".join(f"{each['kind']} {each['name']}: {each['message']}." for each in unwell[:3])
        left = (
            0 if any(each["state"] == FAILED for each in unwell) else current["time"] + seconds(wanted["timeout"]) - now
        )
        has_been_well = (record["healthy"] or {}).get("revision") == current["revision"]
        if (
            unwell
            and left <= 0
            and way_back
            and not has_been_well
            and not current["description"].startswith("Rollback")
        ):
            return roll_back(f"Revision {current['revision']} did not become healthy. {trouble}", way_back)
        if not unwell:
            failed = record["failed"] = failed if current["description"].startswith("Rollback") else None
            record["healthy"] = {"revision": current["revision"], "checksum": running}
        return plan(None, _finding(current, failed, trouble, left, has_been_well))
    # The module does nothing if the values and the version are as they were, even if the chart's files are not.
    nudge = _matches(last, wanted) and last["config"].get("global") != {}
    deployed = record | {"revision": following, "checksum": checksum, "version": wanted["version"], "failed": None}
    doing = f"{'Upgrading to' if current else 'Installing'} revision {following}."
    finding = Finding("Upgrading" if current else "Installing", doing, requeue_after=AT_ONCE)
    return plan("deploy", finding, nudge=nudge, deployed=deployed, revision=following)


def _finding(current: Object, failed: Object | None, trouble: str, left: float, has_been_well: bool) -> Finding:
    if failed:
        message = f"The upgrade was rolled back. {failed['message']} Change the spec to try again."
        return Finding("UpgradeRolledBack", message + (f" Now: {trouble}" if trouble else ""), stalled=True)
    if not trouble:
        return Finding("Healthy", f"Revision {current['revision']} is deployed, and its workloads are ready.")
    if has_been_well:
        return Finding("Degraded", trouble)
    return (
        Finding("RollingOut", trouble, False, f"{math.ceil(left)}s")
        if left > 0
        else Finding("Unhealthy", trouble, True)
    )


def _facts(current: Object | None) -> Object:
    return {name: current[name] for name in ("revision", "chart", "version")} if current else {}


def _matches(revision: Object | None, wanted: Object) -> bool:
    if not revision:
        return False
    config = {name: value for name, value in revision["config"].items() if (name, value) != ("global", {})}
    versions = {each["version"].lstrip("v").partition("+")[0] for each in (revision, wanted)}
    return config == wanted["config"] and len(versions) == 1


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"helm_plan": helm_plan}
