"""The state machine of an upgrade. Each release on the upgrade path (a `step` in this file) goes through these phases:

Preparing -> BackingUp -> Rolling -> Finishing -> Preparing for the next step, or Completed
                             |          ^
                             v          | the cluster version has risen
                        RollingBack ----+--> RolledBack, until the spec changes

The state is stored as upgrade.json in the cluster's ConfigMap, and the next run acts on it. Besides `phase` it has:

from, done, to  the release at the start, those of the finished steps, and that of this step
pod, backup     the pod template that is being rolled out, and the name of this step's EtcdBackup
awaited, since  the member that is down on the new pod template, and since when
failure         why the step is rolled back. Null if the spec no longer asks for it
generation      the checksum of the spec that was tried (not metadata.generation), so that a failed step is retried
                only after an edit
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from . import diagnosis
from .members import Member
from .upgrade_paths import minor, numbers

State = dict[str, Any]

_REFUSES_NEWER_DATA = r"cannot be downgraded|invalid downgrade|storage schema"


@dataclass(frozen=True)
class Observation:
    """What this run knows about the cluster and the spec."""

    name: str
    members: list[Member]
    running: str
    steps: list[str]
    pod: dict[str, Any] | None  # the pod template for steps[0]. None if the spec is invalid
    size: int
    settings: dict[str, Any]  # spec.upgrade
    spec_checksum: str
    backup_phase: str | None
    auth_enabled: bool
    now: float
    may_roll: bool = True

    @property
    def current_members(self) -> list[Member]:
        """The members that the leader lists. Without a leader, those that have a PVC or a StatefulSet."""
        return [each for each in self.members if each["listed"]] or [
            each for each in self.members if each["has_resources"]
        ]

    @property
    def settled(self) -> bool:
        """Whether there is a leader, and every member is healthy, ready and up to date."""
        all_healthy = all(each["healthy"] and each["ready"] and not each["outdated"] for each in self.current_members)
        return all_healthy and any(each["leader"] for each in self.members)

    @property
    def cluster_minor(self) -> int:
        """The minor number of the cluster version that the members have agreed on, or 0 if none reports it."""
        return max((minor(each["cluster_version"]) for each in self.members if each["cluster_version"]), default=0)


def unmet_precondition(observed: Observation, to: str) -> str | None:
    """Returns what a step still waits for, as the end of "Upgrading once ...", or None if it can begin."""
    if not observed.settled or len(observed.current_members) != observed.size:
        return "all members are healthy voters"
    if raised := diagnosis.alarms(observed.members):
        return f"the alarm {' and '.join(raised)} is gone"
    # A member that is behind the recorded version may be below the floor for the next minor version.
    if minor(to) > minor(observed.running) and (behind := _behind(observed.current_members, observed.running)):
        return (
            f"{behind[0]['name']} runs {observed.running}. It now runs {behind[0]['version']}. "
            f"Set spec.version to {observed.running}, and correct spec.image"
        )
    return "authentication is off" if observed.auth_enabled and minor(observed.running) == 4 < minor(to) else None


def advance(state: State, observed: Observation) -> State:
    """Returns the next state. An empty state means that there is no upgrade."""
    phase = state.get("phase")
    if diagnosis.blocking_fault(observed.members):
        return state
    if phase in ("Rolling", "RollingBack") and _is_past_point_of_no_return(state, observed):
        # The image may hold a later release than spec.version says.
        later = [
            each["version"]
            for each in observed.members
            if each["answered"] and minor(each["version"]) > minor(state["to"])
        ]
        return state | {"phase": "Finishing", "to": max([state["to"], *later], key=numbers)}
    if phase == "Rolling":
        return _roll(state, observed)
    if phase == "RollingBack":
        return (
            state
            if not observed.settled
            else _enter_phase(state, "RolledBack", "failure", "generation")
            if state["failure"]
            else {}
        )
    if phase == "Finishing":
        return _finish(state, observed)
    if observed.pod is None or (phase == "RolledBack" and state["generation"] == observed.spec_checksum):
        return state
    return _prepare(state, observed)


def is_overdue(state: State, observed: Observation) -> bool:
    """Whether the awaited member has been down for longer than spec.upgrade.timeoutSeconds."""
    return bool(state.get("awaited")) and observed.now - state["since"] >= observed.settings["timeoutSeconds"]


def _prepare(state: State, observed: Observation) -> State:
    """Starts the next step: waits for its preconditions, then for its backup."""
    phase = state.get("phase")
    if not observed.steps:
        return state if phase == "Completed" else _enter_phase(state, "Completed") if state.get("done") else {}
    to = observed.steps[0]
    if phase not in ("Preparing", "BackingUp") or state["to"] != to:
        start = {"from": observed.running, "done": []} if phase in (None, "Completed") else state
        return _enter_phase(start, "Preparing") | {"to": to}
    if phase == "BackingUp" and observed.backup_phase == "Failed" and state["generation"] != observed.spec_checksum:
        return _enter_phase(state, "Preparing")
    if unmet_precondition(observed, to) or (phase == "Preparing" and not observed.may_roll):
        return state
    if not observed.settings["backup"]:
        return state | {"phase": "Rolling", "pod": observed.pod, "backup": None}
    if phase == "Preparing":
        name = f"{observed.name}-before-{to}-{datetime.fromtimestamp(observed.now, UTC):%Y%m%d-%H%M%S}"
        return state | {"phase": "BackingUp", "backup": name, "generation": observed.spec_checksum}
    return state | {"phase": "Rolling", "pod": observed.pod} if observed.backup_phase == "Completed" else state


def _roll(state: State, observed: Observation) -> State:
    """Follows the rollout, and starts a rollback if a member fails or the spec no longer asks for this step."""
    if observed.settled and minor(state["to"]) == minor(observed.running) and not _wrong_image(state, observed):
        return state | {"phase": "Finishing"}
    if observed.pod is not None and observed.steps[:1] != [state["to"]]:
        return state | {"phase": "RollingBack", "failure": None, "since": int(observed.now)}
    if observed.pod not in (None, state["pod"]):
        return state | {"pod": observed.pod, "awaited": None}
    state, failure = _track_down_member(state, observed), _wrong_image(state, observed)
    if not failure and is_overdue(state, observed):
        member = next(each for each in observed.members if each["name"] == state["awaited"])
        failure = f"After {observed.settings['timeoutSeconds']} s, {diagnosis.describe_member(member)}"
    going_back = {
        "phase": "RollingBack",
        "failure": failure,
        "generation": observed.spec_checksum,
        "since": int(observed.now),
    }
    return state | going_back if failure else state


def _finish(state: State, observed: Observation) -> State:
    """Ends the step once all members are healthy, and the cluster version and their storage are at the new release."""
    stored = all(
        minor(each["storage_version"] or state["to"]) >= minor(state["to"]) for each in observed.current_members
    )
    if not (observed.settled and stored and observed.cluster_minor >= minor(state["to"])):
        return _track_down_member(state, observed)
    done = state | {"done": [*state["done"], state["to"]]}
    return (
        _enter_phase(done, "Preparing") | {"to": observed.steps[0]}
        if observed.steps
        else _enter_phase(done, "Completed")
    )


def _track_down_member(state: State, observed: Observation) -> State:
    """Records which updated member is down, and since when.

    A learner counts only if its pod fails, because copying the data may take long.
    """
    down = [
        each["name"]
        for each in observed.current_members
        if each["updated"] and (not each["ready"] or (each["answered"] and not each["healthy"]))
        if each["failing"] or not each["learner"]
    ]
    if state.get("awaited") in down:
        return state
    return state | {"awaited": down[0] if down else None, "since": int(observed.now) if down else None}


def _wrong_image(state: State, observed: Observation) -> str | None:
    """Returns a message if an updated member reports a lower release or another minor version than the step's."""
    wrong = diagnosis.members_on_wrong_version(observed.members, state["to"]) or _behind(observed.members, state["to"])
    return f"The image of {wrong[0]['name']} holds {wrong[0]['version']}" if wrong else None


def _behind(members: list[Member], version: str) -> list[Member]:
    answering = [each for each in members if each["answered"] and not each["outdated"]]
    return [each for each in answering if numbers(each["version"]) < numbers(version)]


def _is_past_point_of_no_return(state: State, observed: Observation) -> bool:
    """Whether etcd has raised the cluster version, after which the old release cannot read the data.

    Without a quorum nobody reports that version. Then the sign is a member that crashes on the old release, with a log
    that refuses the data.
    """
    on_old_release = [each for each in observed.current_members if each["outdated"] == (state["phase"] == "Rolling")]
    refused = any(re.search(_REFUSES_NEWER_DATA, each["termination_message"]) for each in on_old_release)
    return observed.cluster_minor > minor(observed.running) or (refused and not observed.cluster_minor)


def _enter_phase(state: State, phase: str, *kept: str) -> State:
    """Returns the state for `phase`, with only the keys that outlast a phase and those in `kept`."""
    return {key: state[key] for key in ("from", "done", "to", "backup", *kept) if key in state} | {"phase": phase}
