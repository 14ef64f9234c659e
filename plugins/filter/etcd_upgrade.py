"""Turns a change of spec.version into the work of one run. plugin_utils/etcd/upgrade_phases.py has the phases."""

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
from ..plugin_utils.etcd.members import Member
from ..plugin_utils.etcd.upgrade_paths import ImpossiblePath, minor, upgrade_path
from ..plugin_utils.etcd.upgrade_phases import Observation, State, advance, is_overdue, unmet_precondition
from .etcd_versions import DATA_VERSION
from .saved_json import saved_json

_EDITS_WAIT = "Other spec changes wait too. To apply them now, set spec.version back."


def etcd_upgrade_path(
    spec: Object, state_configmap: Object, bootstrapped: bool, floors: Mapping[str, str], repository: str
) -> Object:
    """Works out, before etcd is asked, which releases lie ahead and which one to render the pod for.

    `running` is the recorded version if there is one (`known`), and `steps` are the releases to come. `next` has the
    version and image to render a pod template for. If `held` is true, members do not get that template yet. While a
    step rolls out, they get `trial_pod`. `version` is what an up-to-date member should run now.

    Args:
        state_configmap: The data of ConfigMap NAME-etcd-members.
        bootstrapped: Whether the cluster has ever been bootstrapped.
        floors: For each minor version, the lowest release that can be upgraded to the next.
        repository: The default repository of etcd's images.
    """
    known = bootstrapped and "version" in state_configmap
    running = state_configmap["version"] if known else spec["version"]
    # A state that a person's edit has broken is dropped only outside an upgrade. Within one, no step would be safe.
    saved = state_configmap.get("upgrade.json", "{}") if known else "{}"
    state: State = saved_json(saved) if running == spec["version"] else json.loads(saved)
    steps, problems = [], []
    try:
        steps = upgrade_path(running, spec["version"], spec["upgrade"].get("via", []), floors)
    except ImpossiblePath as error:
        back = f" {_downgrade_advice(state)}" if minor(spec["version"]) < minor(running) else ""
        problems.append(f"{error}{back}")
    if spec["auth"]["enabled"] and minor(running) == 4 < minor(spec["version"]):
        problems.append(
            "spec.version: etcd cannot go from 3.4 to 3.5 with authentication on; turn spec.auth off for the upgrade."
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


def etcd_upgrade(path: Object, members: list[Member], cr: Object, facts: Object) -> Object:
    """Advances the upgrade by what the members report, and returns what the role must store, create and report.

    `facts` has the next version's `pod` template or null, the step's `backups`, `auth_enabled`, `may_roll` and `now`.
    In the result, `backup` names an EtcdBackup to create, and `version` is what an up-to-date member should run.
    `trial` says that a rollback is still possible, and `suspect` is the member whose failure started one.

    Args:
        path: The result of `etcd_upgrade_path`.
        members: The result of `etcd_members`.
    """
    path, members, facts = plain(path), plain(members), plain(facts)
    backup = facts["backups"][0] if facts["backups"] else {}
    backup = backup and backup | {
        "status": backup.get("status", {}) | records.record_of_backup(backup).get("result", {})
    }
    # The spec is identified by its checksum, because metadata.generation restarts at 1 when the resource is
    # re-created.
    spec, before = checksum_of(plain(cr["spec"])), path["state"]
    if before.get("generation") == cr["metadata"]["generation"]:  # as an older operator stored it
        before = before | {"generation": spec}
    observed = Observation(
        name=cr["metadata"]["name"],
        members=members,
        running=path["running"],
        steps=path["steps"],
        pod=facts["pod"],
        size=cr["spec"]["size"],
        settings=plain(cr["spec"]["upgrade"]),
        spec_checksum=spec,
        backup_phase=backup.get("status", {}).get("phase"),
        auth_enabled=facts["auth_enabled"],
        now=facts["now"],
        may_roll=facts["may_roll"],
    )
    state = advance(before, observed)
    phase, phase_changed = state.get("phase"), state.get("phase") != before.get("phase")
    version_reached = phase_changed and phase == "Finishing"
    # Record a version only once a member has run it. It may be a typo, and correcting that is not an upgrade.
    has_run = facts["pod"] and any(each["answered"] and not each["outdated"] for each in members)
    running = state["to"] if version_reached else path["running"] if path["known"] or has_run else None
    state_changed = phase_changed or state.get("pod") != before.get("pod")
    finding = _finding(state, observed, backup)
    if state_changed:
        finding = Finding("Upgrading", finding.message if finding else "The upgrade has ended.", requeue_after=AT_ONCE)
    under_way = phase in ("BackingUp", "Rolling", "RollingBack", "Finishing")  # a started step ignores the window
    pvc_annotations = {DATA_VERSION: f"3.{minor(running)}"} if path["known"] and running else {}
    return {
        "running": running,
        "state": state,
        "verified_pod": state["pod"] if version_reached else None,
        "pvc_annotations": pvc_annotations,
        "wrong_data_version": [
            each["name"]
            for each in members
            if pvc_annotations
            and each["listed"]
            and each["holds_data"]
            and each["data_version"] != pvc_annotations[DATA_VERSION]
        ],
        "backup": state["backup"] if before.get("phase") == phase == "BackingUp" and not backup else None,
        "event": _event(state, observed) if phase_changed else None,
        "under_way": under_way,
        "waits": phase == "Preparing"
        and not (state_changed or observed.may_roll or unmet_precondition(observed, state["to"])),
        "may_roll": observed.may_roll or under_way,
        "version": path["version"],
        "state_changed": state_changed,
        "trial": before.get("phase") == "Rolling",
        "suspect": state.get("awaited") if phase == "RollingBack" else None,
        "has_steps": bool(path["steps"]),
        "finding": finding
        and finding._asdict()
        | {
            "hides_details": state_changed
            or any(each["name"] == state.get("awaited") and not each["ready"] for each in members)
        },
        "status": _status(state, path["steps"]),
    }


def _finding(state: State, observed: Observation, backup: Object) -> Finding | None:
    """Returns what the Ready condition says about the upgrade, or None if none is in progress."""
    phase, to = state.get("phase"), state.get("to", "")
    if phase in (None, "Completed"):
        return None
    left = [step for step in observed.steps if step != to]
    summary = f"Upgrading to {to}" + (f", on the way to {left[-1]}" if left and observed.steps[0] == to else "")
    awaited = next(
        (diagnosis.describe_member(each) for each in observed.members if each["name"] == state.get("awaited")), None
    )
    if phase == "RolledBack":
        message = (
            f"The upgrade to {to} was rolled back to {observed.running}. {state['failure']}. "
            "Change the spec to try again."
        )
        return Finding("UpgradeRolledBack", message, stalled=True, requeue_after="1m")
    if phase == "RollingBack" and is_overdue(state, observed) and not _is_healthy(observed, state["awaited"]):
        message = (
            f"The rollback from {to} to {observed.running} is stuck: {awaited}. Set spec.version back to "
            f"{observed.running}, so that other spec changes reach the pods. Then correct what keeps the member down."
        )
        return Finding("RollbackStuck", message, stalled=True, requeue_after=LATER)
    if phase == "RollingBack":
        why = state["failure"] or "The spec no longer asks for this upgrade"
        return Finding("RollingBack", f"Rolling back from {to} to {observed.running}. {why}.", requeue_after=SOON)
    if phase == "BackingUp" and observed.backup_phase == "Failed":
        message = (
            f"No member was touched, because the backup {state['backup']} failed: {backup['status']['failure']} "
            "To retry the upgrade, delete that EtcdBackup or change the spec."
        )
        return Finding("UpgradeBackupFailed", message, stalled=True, requeue_after="1m")
    if phase in ("Preparing", "BackingUp"):
        backup_message = pods.condition(backup, "Ready").get("message", "")
        precondition = unmet_precondition(observed, to)
        message = (
            f"{summary} once {precondition}. {_EDITS_WAIT}"
            if precondition
            else f"{summary} once its backup is done. {backup_message}".strip()
        )
        return Finding("Upgrading", message, requeue_after=LATER)
    if phase == "Finishing" and is_overdue(state, observed) and minor(to) > minor([state["from"], *state["done"]][-1]):
        message = (
            f"{awaited}. The cluster is already at {to} and cannot be rolled back, so repair that member if you can. "
            f"{_downgrade_advice(state)}"
        )
        return Finding("PointOfNoReturn", message, stalled=True, requeue_after=LATER)
    return Finding("Upgrading", f"{summary}: {awaited}." if awaited else f"{summary}.", requeue_after=SOON)


def _is_healthy(observed: Observation, name: str) -> bool:
    return all(each["healthy"] for each in observed.members if each["name"] == name)


def _downgrade_advice(state: State) -> str:
    backup = f"the backup {state['backup']}" if state.get("backup") else "a backup from before the upgrade"
    return f"To downgrade, set the old spec.version and create an EtcdRestore of {backup}. Later writes are lost."


def _event(state: State, observed: Observation) -> Object | None:
    """Returns the Event for the phase that was just entered, if that phase has one."""
    to = state.get("to")
    events = {
        "Rolling": ("Normal", "UpgradeStarted", f"Upgrading from {observed.running} to {to}, the leader last."),
        "Finishing": ("Normal", "VersionRaised", f"The cluster is at {to}."),
        "RollingBack": (
            "Warning",
            "RollingBack",
            f"Rolling back from {to}. {state.get('failure') or 'The spec changed'}.",
        ),
    }
    found = events.get(state.get("phase", ""))
    return dict(zip(("type", "reason", "message"), found, strict=True)) if found else None


def _status(state: State, steps: list[str]) -> Object | None:
    """Returns status.upgrade."""
    if not state:
        return None
    shown = dict.fromkeys(state["done"], "Done")
    if state["phase"] != "Completed":
        shown |= {state["to"]: state["phase"]} | {step: "Pending" for step in steps if step != state["to"]}
    listed = [{"version": version, "state": phase} for version, phase in shown.items()]
    return {"phase": state["phase"], "from": state["from"], "backup": state.get("backup"), "steps": listed}


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {function.__name__: function for function in (etcd_upgrade_path, etcd_upgrade)}
