"""What a change of spec.version means for a run: for the pod, and once the members have answered, for the rest."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from typing import Any

from ..module_utils.findings import AT_ONCE, LATER, SOON, Finding
from ..module_utils.kube import pods
from ..module_utils.kube.manifests import checksum_of
from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..plugin_utils import records
from ..plugin_utils.etcd import diagnosis
from ..plugin_utils.etcd.steps import Member
from ..plugin_utils.etcd.upgrade_paths import ImpossiblePath, minor, upgrade_path
from ..plugin_utils.etcd.upgrade_phases import Seen, State, advance, is_overdue, obstacle
from .etcd_versions import DATA_VERSION

_EDITS_WAIT = "Other edits reach the pods only once spec.version is put back."


def etcd_course(spec: Object, record: Object, founded: bool, floors: Mapping[str, str], repository: str) -> Object:
    """`next` is the version and image to render a pod for. If `held`, that pod is not yet the one to run."""
    known = founded and "version" in record
    running = record["version"] if known else spec["version"]
    state: State = json.loads(record.get("upgrade.json", "{}")) if known else {}
    steps, problems = [], []
    try:
        steps = upgrade_path(running, spec["version"], spec["upgrade"].get("via", []), floors)
    except ImpossiblePath as error:
        back = f" {_way_back(state)}" if minor(spec["version"]) < minor(running) else ""
        problems.append(f"{error}{back}")
    if spec["auth"]["enabled"] and minor(running) == 4 < minor(spec["version"]):
        problems.append(
            "spec.version: etcd cannot go from 3.4 to 3.5 under authentication; turn spec.auth off until it has."
        )
    phase = state.get("phase")
    upcoming = steps[0] if steps and phase != "Finishing" else running
    if upcoming == spec["version"]:
        image = spec.get("image", f"{repository}:v{upcoming}")
    else:
        image = f"{spec['upgrade'].get('repository', repository)}:v{upcoming}"
    return {
        "known": known,
        "running": running,
        "steps": steps,
        "problems": problems,
        "state": state,
        "next": {"version": upcoming, "image": image},
        "held": upcoming != running or phase == "Rolling",
        "trial_pod": state["pod"] if phase == "Rolling" else None,
        "version": state["to"] if phase == "Rolling" else running,
    }


def etcd_upgrade(course: Object, members: list[Member], cr: Object, facts: Object) -> Object:
    """`facts` has the next version's `pod` or null, the step's `backups`, `auth_enabled`, `may_roll` and `now`."""
    course, members, facts = plain(course), plain(members), plain(facts)
    backup = facts["backups"][0] if facts["backups"] else {}
    backup = backup and backup | {
        "status": backup.get("status", {}) | records.record_of_backup(backup).get("result", {})
    }
    # By its checksum, since metadata.generation begins at 1 again when the resource is created again.
    spec, before = checksum_of(plain(cr["spec"])), course["state"]
    if before.get("generation") == cr["metadata"]["generation"]:  # the state may still have that number
        before = before | {"generation": spec}
    seen = Seen(
        name=cr["metadata"]["name"],
        members=members,
        running=course["running"],
        steps=course["steps"],
        pod=facts["pod"],
        size=cr["spec"]["size"],
        settings=plain(cr["spec"]["upgrade"]),
        generation=spec,
        backup_phase=backup.get("status", {}).get("phase"),
        auth_enabled=facts["auth_enabled"],
        now=facts["now"],
        may_roll=facts["may_roll"],
    )
    state = advance(before, seen)
    phase, entered = state.get("phase"), state.get("phase") != before.get("phase")
    arrived = entered and phase == "Finishing"
    # A version that no member has run may be a slip of the pen, and correcting it must not count as an upgrade.
    has_run = facts["pod"] and any(each["answered"] and not each["outdated"] for each in members)
    running = state["to"] if arrived else course["running"] if course["known"] or has_run else None
    moved = entered or state.get("pod") != before.get("pod")
    finding = _finding(state, seen, backup)
    if moved:
        finding = Finding("Upgrading", finding.message if finding else "The upgrade has ended.", requeue_after=AT_ONCE)
    under_way = phase in ("BackingUp", "Rolling", "RollingBack", "Finishing")  # a step that has begun is finished
    marks = {DATA_VERSION: f"3.{minor(running)}"} if course["known"] and running else {}
    return {
        "running": running,
        "state": state,
        "proven_pod": state["pod"] if arrived else None,
        "marks": marks,
        "unmarked": [
            each["name"]
            for each in members
            if marks and each["listed"] and each["holds_data"] and each["data_version"] != marks[DATA_VERSION]
        ],
        "backup": state["backup"] if before.get("phase") == phase == "BackingUp" and not backup else None,
        "event": _event(state, seen) if entered else None,
        "under_way": under_way,
        "waits": phase == "Preparing" and not (moved or seen.may_roll or obstacle(seen, state["to"])),
        "guard": {
            "may_roll": seen.may_roll or under_way,
            "version": course["version"],
            "wait": moved,
            "trial": before.get("phase") == "Rolling",
            "suspect": state.get("awaited") if phase == "RollingBack" else None,
        },
        "finding": finding
        and finding._asdict()
        | {"whole": moved or any(each["name"] == state.get("awaited") and not each["ready"] for each in members)},
        "status": _status(state, course["steps"]),
    }


def _finding(state: State, seen: Seen, backup: Object) -> Finding | None:
    phase, to = state.get("phase"), state.get("to", "")
    if phase in (None, "Completed"):
        return None
    left = [step for step in seen.steps if step != to]
    doing = f"Upgrading to {to}" + (f", on the way to {left[-1]}" if left and seen.steps[0] == to else "")
    awaited = next((diagnosis.state(each) for each in seen.members if each["name"] == state.get("awaited")), None)
    if phase == "RolledBack":
        message = (
            f"The upgrade to {to} was rolled back to {seen.running}. {state['failure']}. Change the spec to try again."
        )
        return Finding("UpgradeRolledBack", message, stalled=True, requeue_after="1m")
    if phase == "RollingBack" and is_overdue(state, seen) and not _is_well(seen, state["awaited"]):
        message = f"The upgrade to {to} is being rolled back, and on {seen.running} too {awaited}. {_EDITS_WAIT}"
        return Finding("RollbackStuck", message, stalled=True, requeue_after=LATER)
    if phase == "RollingBack":
        why = state["failure"] or "The spec no longer asks for it"
        return Finding("RollingBack", f"Going back from {to} to {seen.running}. {why}.", requeue_after=SOON)
    if phase == "BackingUp" and seen.backup_phase == "Failed":
        message = (
            f"No member was touched, since the backup {state['backup']} failed: {backup['status']['failure']} "
            "To try again, delete it or change the spec."
        )
        return Finding("UpgradeBackupFailed", message, stalled=True, requeue_after="1m")
    if phase in ("Preparing", "BackingUp"):
        said = pods.condition(backup, "Ready").get("message", "")
        until = obstacle(seen, to)
        message = (
            f"{doing} once {until}. {_EDITS_WAIT}" if until else f"{doing} once its backup is done. {said}".strip()
        )
        return Finding("Upgrading", message, requeue_after=LATER)
    if phase == "Finishing" and is_overdue(state, seen) and minor(to) > minor([state["from"], *state["done"]][-1]):
        message = (
            f"The cluster is at {to} and cannot be rolled back, and {awaited}. Mend that member. {_way_back(state)}"
        )
        return Finding("PointOfNoReturn", message, stalled=True, requeue_after=LATER)
    return Finding("Upgrading", f"{doing}: {awaited}." if awaited else f"{doing}.", requeue_after=SOON)


def _is_well(seen: Seen, name: str) -> bool:
    return all(each["healthy"] for each in seen.members if each["name"] == name)


def _way_back(state: State) -> str:
    backup = f"the backup {state['backup']}" if state.get("backup") else "a backup from before"
    return f"The only way back loses later writes: with the old spec.version, create an EtcdRestore of {backup}."


def _event(state: State, seen: Seen) -> Object | None:
    to = state.get("to")
    events = {
        "Rolling": ("Normal", "UpgradeStarted", f"Rolling from {seen.running} to {to}, the leader last."),
        "Finishing": ("Normal", "VersionRaised", f"The cluster is at {to}."),
        "RollingBack": (
            "Warning",
            "RollingBack",
            f"Going back from {to}. {state.get('failure') or 'The spec changed'}.",
        ),
    }
    found = events.get(state.get("phase", ""))
    return dict(zip(("type", "reason", "message"), found, strict=True)) if found else None


def _status(state: State, steps: list[str]) -> Object | None:
    if not state:
        return None
    shown = dict.fromkeys(state["done"], "Done")
    if state["phase"] != "Completed":
        shown |= {state["to"]: state["phase"]} | {step: "Pending" for step in steps if step != state["to"]}
    listed = [{"version": version, "state": phase} for version, phase in shown.items()]
    return {"phase": state["phase"], "from": state["from"], "backup": state.get("backup"), "steps": listed}


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {function.__name__: function for function in (etcd_course, etcd_upgrade)}
