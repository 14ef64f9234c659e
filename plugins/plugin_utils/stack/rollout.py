"""One step of a Stack's rollout. It only changes the record in status; the next run applies what the record says.

(none) -> Rolling -> (none)
             \\-> RollingBack -> RolledBack, until the target changes
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from ...module_utils.findings import AT_ONCE, LATER, Finding
from ...module_utils.kube.manifests import checksum_of
from ...module_utils.kube.pods import Object
from ..object_health import FAILED, READY, Health
from ..schedule import seconds
from .components import Entry, identity, with_dependencies

APPROVE = "rolecall.dev/approve"
REFUSALS = ("InvalidSpec", "Refused")  # by the component's role, and by the API server


@dataclass
class Rollout:
    """`record` has the `applied` entries, the last `release` that was completed, and the `rollout` under way."""

    record: Object
    target: list[Entry]
    health: Mapping[str, Health]  # of each applied entry
    now: float
    release: Object | None = None  # that is still to be completed
    taken: tuple[str, ...] = ()  # components whose resource exists, and is someone else's
    approved: str | None = None  # the annotation; None if no approval is needed
    retry: str = ""

    def advance(self) -> Finding | None:
        """None if there is nothing left to do."""
        state = self.record.get("rollout") or {}
        if state.get("phase") == "RollingBack":
            return self._roll_back(state)
        if state.get("phase") == "RolledBack" and state["attempt"] == self._attempt:
            notes = " ".join(state["notes"]) or "Everything is as it was."
            message = f"{state['failure']} {notes} To try again, change the spec or the release."
            return Finding("PartlyRolledBack" if state["notes"] else "RolledBack", message, stalled=True)
        state = self.record["rollout"] = state if state.get("phase") == "Rolling" else {}
        pending = [
            each for each in self.target if each["manifest"] != self._applied.get(each["name"], {}).get("manifest")
        ]
        for each in self.target:  # what needs no change to the resource
            if each not in pending:
                self._set(each)
        return self._roll(state, pending)

    @property
    def _applied(self) -> dict[str, Entry]:
        return {each["name"]: each for each in self.record["applied"]}

    @property
    def _goal(self) -> str:
        return checksum_of(sorted((each["name"], checksum_of(each["manifest"])) for each in self.target))

    @property
    def _attempt(self) -> str:
        return checksum_of([self._goal, self.retry])

    def _roll(self, state: Object, pending: list[Entry]) -> Finding | None:
        current, wanted = state.get("current"), {each["name"] for each in self.target}
        corrected = next((each for each in pending if each["name"] == current), None)
        # The gate: all is well but what is about to be changed, which may be the cure.
        unwell = [name for name in self._applied if name in wanted - {each["name"] for each in pending}]
        unwell = sorted((name for name in unwell if self.health[name].state != READY), key=lambda name: name != current)
        if unwell and not corrected:
            return self._wait(state, unwell[0]) if state or pending else None
        if pending:
            return self._begin(state, corrected or pending[0], pending)
        if self.release:
            self.record["release"] = {"name": self.release["name"], "checksum": checksum_of(self.release)}
        self.record["rollout"] = None
        return None

    def _begin(self, state: Object, entry: Entry, pending: list[Entry]) -> Finding:
        applied, name = self._applied, entry["name"]
        token = f"{self.release['name'] if self.release else 'edit'}-{self._goal[:6]}"
        # What has never been well is still being installed.
        settled = {each for each in applied if (state.get("before") or {}).get(each, True)}
        upgrades = [
            each for each in pending if each["name"] in settled and each["version"] != applied[each["name"]]["version"]
        ]
        if upgrades and self.approved not in (None, token):
            steps = ", then ".join(f"{each['name']} to {each['version']}" for each in upgrades)
            return Finding(
                "WaitingForApproval", f"Next is {steps}. To go on, annotate this Stack with {APPROVE}={token}"
            )
        if name in self.taken:
            message = f"{identity(entry)} exists, and is not this Stack's. Delete it, or give {name} another name."
            return Finding("NameTaken", message, stalled=True)
        before = {name: applied.get(name, False)} | state.get("before", {})
        touched = list(dict.fromkeys([*state.get("touched", []), name]))
        self.record["rollout"] = {
            "phase": "Rolling",
            "before": before,
            "touched": touched,
            "current": name,
            "since": int(self.now),
        }
        self._set(entry)
        return Finding(
            "Updating" if before[name] else "Installing", f"Starting on {_at(entry)}.", requeue_after=AT_ONCE
        )

    def _wait(self, state: Object, name: str) -> Finding:
        health, entry = self.health[name], self._applied[name]
        said = f"{_at(entry)}: {health.message.rstrip('.')}."
        if not state:
            return Finding("WaitingForHealth", f"The update waits for {said}", requeue_after=LATER)
        if name != state["current"]:  # the last step may have broken it, so it gets time of its own
            state |= {"current": name, "since": int(self.now)}
        is_an_update = any(state["before"].values())
        if not (failure := self._failure(state, name)):
            return Finding("Updating" if is_an_update else "Installing", f"Waiting for {said}", requeue_after="5s")
        if not is_an_update:
            return Finding("ComponentFailed", failure, stalled=True, requeue_after=LATER)
        state |= {
            "phase": "RollingBack",
            "failure": failure,
            "attempt": self._attempt,
            "notes": [],
            "kept": [],
            "current": None,
        }
        return Finding("RollingBack", failure, requeue_after=AT_ONCE)

    def _failure(self, state: Object, name: str) -> str | None:
        health, entry = self.health[name], self._applied[name]
        if health.state == FAILED:
            return f"{_at(entry)} has failed: {health.message.rstrip('.')}."
        is_overdue = health.state != READY and self.now - state["since"] > seconds(entry["timeout"])
        return (
            f"{_at(entry)} is not healthy after {entry['timeout']}: {health.message.rstrip('.')}."
            if is_overdue
            else None
        )

    def _roll_back(self, state: Object) -> Finding:
        """Whether a component can go back is for that component to say, so it is asked."""
        if name := state.get("current"):
            health = self.health[name]
            if health.state == FAILED and health.reason in REFUSALS:
                self._set(state["newer"])
                self._keep(state, state["newer"], health.message)
            elif failure := self._failure(state, name):
                state["notes"].append(f"After going back, {failure}")
            elif health.state != READY:
                return Finding(
                    "RollingBack", f"{state['failure']} Waiting for {_at(self._applied[name])}.", False, "5s"
                )
            state |= {"current": None, "newer": None}
        elif not state["touched"]:
            state |= {"phase": "RolledBack", "before": None}
        else:
            applied, touched = self._applied, state["touched"]
            # Those that depend on it go first, since it stays if one of them does.
            needed = {other for each in touched for other in with_dependencies(each, applied)[:-1]}
            name = next((each for each in reversed(touched) if each not in needed), touched[-1])
            touched.remove(name)
            needed_by = [each for each in state["kept"] if name in with_dependencies(each, applied)]
            if name not in applied:
                pass
            elif not state["before"][name]:
                state["notes"].append(f"{name} is new, and stays.")
            elif not applied[name]["rollback"]:
                self._keep(state, applied[name], "it has `rollback: false`")
            elif needed_by:
                self._keep(state, applied[name], f"{needed_by[0]} depends on it")
            else:
                state |= {"current": name, "newer": applied[name], "since": int(self.now)}
                self._set(state["before"][name])
        return Finding("RollingBack", state["failure"], requeue_after=AT_ONCE)

    def _keep(self, state: Object, entry: Entry, why: str) -> None:
        state["kept"].append(entry["name"])
        state["notes"].append(f"{_at(entry)} could not be rolled back: {why.rstrip('.')}.")

    def _set(self, entry: Entry) -> None:
        self.record["applied"] = list((self._applied | {entry["name"]: entry}).values())


def _at(entry: Entry) -> str:
    return f"{entry['name']} {entry['version']}".strip()
