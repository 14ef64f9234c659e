"""The phases of one step of an upgrade. The state is kept in the cluster's ConfigMap, and binds the next run.

Preparing -> BackingUp -> Rolling -> Finishing -> Preparing for the next step, or Completed
                             |          ^
                             v          | the cluster version has risen
                        RollingBack ----+--> RolledBack, until the spec changes
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from . import diagnosis
from .steps import Member
from .upgrade_paths import minor, numbers

State = dict[str, Any]

_REFUSES_NEWER_DATA = r"cannot be downgraded|invalid downgrade|storage schema"


@dataclass(frozen=True)
class Seen:
    name: str
    members: list[Member]
    running: str
    steps: list[str]
    pod: dict[str, Any] | None  # for the first step. None under a spec that is refused
    size: int
    settings: dict[str, Any]  # spec.upgrade
    generation: str  # changes with every edit of the spec
    backup_phase: str | None
    auth_enabled: bool
    now: float
    may_roll: bool = True

    @property
    def ours(self) -> list[Member]:
        """Without a leader, nobody says who is listed."""
        return [each for each in self.members if each["listed"]] or [each for each in self.members if each["leftover"]]

    @property
    def settled(self) -> bool:
        well = all(each["healthy"] and each["ready"] and not each["outdated"] for each in self.ours)
        return well and any(each["leader"] for each in self.members)

    @property
    def cluster_minor(self) -> int:
        """As the members have agreed on it. 0 if none says."""
        return max((minor(each["cluster_version"]) for each in self.members if each["cluster_version"]), default=0)


def obstacle(seen: Seen, to: str) -> str | None:
    """What must be so before a step begins."""
    if not seen.settled or len(seen.ours) != seen.size:
        return "all members are healthy voters"
    if raised := diagnosis.alarms(seen.members):
        return f"the alarm {' and '.join(raised)} is gone"
    if minor(to) > minor(seen.running) and (behind := _behind(seen.ours, seen.running)):  # it may be below a floor
        return f"{behind[0]['name']} really runs {seen.running}: put spec.version back to that, and correct spec.image"
    return "authentication is off" if seen.auth_enabled and minor(seen.running) == 4 < minor(to) else None


def advance(state: State, seen: Seen) -> State:
    phase = state.get("phase")
    if diagnosis.hazard(seen.members):
        return state
    if phase in ("Rolling", "RollingBack") and _is_past_return(state, seen):
        # An image may hold a later release than it was said to.
        later = [
            each["version"] for each in seen.members if each["answered"] and minor(each["version"]) > minor(state["to"])
        ]
        return state | {"phase": "Finishing", "to": max([state["to"], *later], key=numbers)}
    if phase == "Rolling":
        return _roll(state, seen)
    if phase == "RollingBack":
        return (
            state
            if not seen.settled
            else _bare(state, "RolledBack", "failure", "generation")
            if state["failure"]
            else {}
        )
    if phase == "Finishing":
        return _finish(state, seen)
    if seen.pod is None or (phase == "RolledBack" and state["generation"] == seen.generation):
        return state
    return _prepare(state, seen)


def is_overdue(state: State, seen: Seen) -> bool:
    return bool(state.get("awaited")) and seen.now - state["since"] >= seen.settings["timeoutSeconds"]


def _prepare(state: State, seen: Seen) -> State:
    phase = state.get("phase")
    if not seen.steps:
        return state if phase == "Completed" else _bare(state, "Completed") if state.get("done") else {}
    to = seen.steps[0]
    if phase not in ("Preparing", "BackingUp") or state["to"] != to:
        start = {"from": seen.running, "done": []} if phase in (None, "Completed") else state
        return _bare(start, "Preparing") | {"to": to}
    if phase == "BackingUp" and seen.backup_phase == "Failed" and state["generation"] != seen.generation:
        return _bare(state, "Preparing")
    if obstacle(seen, to) or (phase == "Preparing" and not seen.may_roll):
        return state
    if not seen.settings["backup"]:
        return state | {"phase": "Rolling", "pod": seen.pod, "backup": None}
    if phase == "Preparing":
        name = f"{seen.name}-before-{to}-{datetime.fromtimestamp(seen.now, UTC):%Y%m%d-%H%M%S}"
        return state | {"phase": "BackingUp", "backup": name, "generation": seen.generation}
    return state | {"phase": "Rolling", "pod": seen.pod} if seen.backup_phase == "Completed" else state


def _roll(state: State, seen: Seen) -> State:
    if seen.settled and minor(state["to"]) == minor(seen.running) and not _mislabelled(state, seen):
        return state | {"phase": "Finishing"}
    if seen.pod is not None and seen.steps[:1] != [state["to"]]:
        return state | {"phase": "RollingBack", "failure": None, "since": int(seen.now)}
    if seen.pod not in (None, state["pod"]):
        return state | {"pod": seen.pod, "awaited": None}
    state, failure = _watch(state, seen), _mislabelled(state, seen)
    if not failure and is_overdue(state, seen):
        member = next(each for each in seen.members if each["name"] == state["awaited"])
        failure = f"After {seen.settings['timeoutSeconds']} s, {diagnosis.state(member)}"
    going_back = {"phase": "RollingBack", "failure": failure, "generation": seen.generation, "since": int(seen.now)}
    return state | going_back if failure else state


def _finish(state: State, seen: Seen) -> State:
    stored = all(minor(each["storage_version"] or state["to"]) >= minor(state["to"]) for each in seen.ours)
    if not (seen.settled and stored and seen.cluster_minor >= minor(state["to"])):
        return _watch(state, seen)
    done = state | {"done": [*state["done"], state["to"]]}
    return _bare(done, "Preparing") | {"to": seen.steps[0]} if seen.steps else _bare(done, "Completed")


def _watch(state: State, seen: Seen) -> State:
    """Notes since when a member with the new pod has been down. A learner may take long to copy the data."""
    down = [
        each["name"]
        for each in seen.ours
        if each["updated"] and (not each["ready"] or (each["answered"] and not each["healthy"]))
        if each["failing"] or not each["learner"]
    ]
    if state.get("awaited") in down:
        return state
    return state | {"awaited": down[0] if down else None, "since": int(seen.now) if down else None}


def _mislabelled(state: State, seen: Seen) -> str | None:
    wrong = diagnosis.of_another_version(seen.members, state["to"]) or _behind(seen.members, state["to"])
    return f"The image of {wrong[0]['name']} holds {wrong[0]['version']}" if wrong else None


def _behind(members: list[Member], version: str) -> list[Member]:
    answering = [each for each in members if each["answered"] and not each["outdated"]]
    return [each for each in answering if numbers(each["version"]) < numbers(version)]


def _is_past_return(state: State, seen: Seen) -> bool:
    """With no quorum to ask, the old release itself tells: it refuses data whose version has risen."""
    on_old_release = [each for each in seen.ours if each["outdated"] == (state["phase"] == "Rolling")]
    refused = any(re.search(_REFUSES_NEWER_DATA, each["last_words"]) for each in on_old_release)
    return seen.cluster_minor > minor(seen.running) or (refused and not seen.cluster_minor)


def _bare(state: State, phase: str, *kept: str) -> State:
    return {key: state[key] for key in ("from", "done", "to", "backup", *kept) if key in state} | {"phase": phase}
