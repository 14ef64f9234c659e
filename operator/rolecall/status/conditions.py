"""Computes a resource's status from the outcome of a run. Pure; docs/reference/status.md gives the rules."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from rolecall.config.profile import Profile
from rolecall.kube.objects import Object
from rolecall.run.outcome import NAME_TAKEN, Fault, Outcome

LONGEST_MESSAGE = 2000
LOOP_CONDITIONS, SDK_CONDITIONS = ("Ready", "Reconciling", "Stalled"), ("Running", "Successful", "Failure")
_OUR_REASONS = {*Fault, "Reconciled", "Progressing", "Requeued", "Paused", "Stalled", "Conflict"}
_CONFLICTS = ("Fight", "OwnedByAnother", NAME_TAKEN)
# _set_by_role finds these two texts in stored status, so they must not change.
_READY_MESSAGE = "The resource matches its spec"
_PAUSED_MESSAGE = "No role runs until the annotation rolecall.dev/paused is removed"
_MANAGED_BY_LOOP = (*LOOP_CONDITIONS, "Paused", "Conflict", "RolesCurrent")


@dataclass(frozen=True)
class Verdict:
    """The state of a resource after a run. With neither `ready` nor `stalled`, it is Reconciling."""

    ready: bool
    stalled: bool
    reason: str
    message: str


def evaluate(outcome: Outcome, failed_too_long: bool) -> Verdict:
    """Decides between Ready, Reconciling and Stalled.

    Stalled fails a Helm or Flux rollout, so a failure that a retry may cure is Stalled only if it `failed_too_long`.
    """
    report, failure = outcome.report, outcome.failure
    if report.stalled:
        return Verdict(False, True, report.reason or "Stalled", report.message or "The role needs a person to act")
    fights = [each for each in outcome.conflicts if each.reason == "Fight"]  # over a field; the write went through
    refused_writes = [each for each in outcome.conflicts if each.reason != "Fight"]
    # A refused write does not stall a run that succeeded, since the role has then rescued it.
    if conflicts := refused_writes if failure else fights:
        reason, message = conflicts[0]
        return Verdict(False, True, reason if reason == NAME_TAKEN else "Conflict", message)
    if failure:
        is_permanent = failure.fault in (Fault.CONTENT, Fault.DEADLINE, Fault.MEMORY, Fault.RESOURCE)
        return Verdict(False, is_permanent or failed_too_long, failure.fault.value, failure.message)
    if report.ready:
        return Verdict(True, False, report.reason or "Reconciled", report.message or _READY_MESSAGE)
    return Verdict(False, False, report.reason or "Progressing", report.message or "The role has more to do")


def label(outcome: Outcome, verdict: Verdict) -> str:
    return "failed" if outcome.failure else "stalled" if verdict.stalled else "ready" if verdict.ready else "waiting"


def after_run(
    old: Object,
    generation: int,
    outcome: Outcome,
    verdict: Verdict,
    profile: Profile,
    now: str,
    sets_observed_generation: bool = True,
) -> Object:
    """The new status: the role's fields and conditions, then the loop's conditions, on top of the `old` status.

    `generation` is the one that the run started from. The conditions always get it.
    """
    conditions = _Conditions(old, now)
    conditions.remove("Paused")
    if outcome.roles_current:
        conditions.set("RolesCurrent", **outcome.roles_current, observedGeneration=generation)
    else:
        conditions.remove("RolesCurrent")
    if outcome.conflicts:
        joined = " ".join(each.message for each in outcome.conflicts)
        conditions.set("Conflict", "True", outcome.conflicts[0].reason, joined, observedGeneration=generation)
    elif condition(old, "Conflict").get("reason") in _CONFLICTS and not outcome.failure:  # a failed run may stop early
        conditions.remove("Conflict")
    if not profile.sdk_status and outcome.failure:
        unchecked = conditions.true_role_conditions() - outcome.report.conditions.keys()
        conditions.mark_unchecked(unchecked, "The last run failed before it checked this.", generation)
    for name, reported in outcome.report.conditions.items():
        conditions.set(name, reported["status"], reported["reason"], reported["message"], observedGeneration=generation)
        if reported["status"] == "Absent":
            conditions.remove(name)
    reconciling = not verdict.ready and not verdict.stalled
    for name, holds in (("Ready", verdict.ready), ("Reconciling", reconciling), ("Stalled", verdict.stalled)):
        marks_ready_as_ours = profile.sdk_status and verdict.ready and verdict.message != _READY_MESSAGE
        message = verdict.message if holds or name == "Ready" or marks_ready_as_ours else ""
        if not profile.sdk_status or not _set_by_role(condition(old, name), old):
            conditions.set(name, str(holds), verdict.reason, message, observedGeneration=generation)
    if profile.sdk_status and not outcome.requeued:
        _sdk_after_run(conditions, outcome)
        added = [name for name in LOOP_CONDITIONS if not _set_by_role(condition(old, name), old)]
        # Operator SDK's order, for whatever reads by index. Ours are inserted before the last.
        if outcome.failure:
            conditions.move_to_end("Running", "Failure", *added, "Successful")
        else:
            conditions.move_to_end("Running", "Successful", *added, "Failure")
    fields = {**outcome.report.status, "conditions": conditions.as_list()}
    fields |= {"observedGeneration": generation} if sets_observed_generation else {}
    kept = {name: value for name, value in old.items() if name not in fields}
    return kept | {name: _without_nulls(value) for name, value in fields.items() if value is not None}


def with_sdk_conditions_only(status: Object) -> Object:
    """The status without the loop's own conditions, for an Operator SDK project whose CRD refuses them."""
    kept = [
        entry for entry in _entries(status) if entry.get("type") not in LOOP_CONDITIONS or _set_by_role(entry, status)
    ]
    kept = [entry for entry in kept if entry.get("type") != "RolesCurrent" and entry.get("reason") not in _CONFLICTS]
    return {**status, "conditions": kept}


def with_loop_conditions(wanted: Object, current: Object) -> Object:
    """What a role wants to write, with the loop's own conditions as they are now."""
    if "conditions" not in wanted:
        return wanted
    theirs = [entry for entry in _entries(wanted) if not _set_by_loop(entry, wanted)]
    taken = {entry.get("type") for entry in theirs}
    loops = [entry for entry in _entries(current) if _set_by_loop(entry, current) and entry["type"] not in taken]
    return {**wanted, "conditions": theirs + loops}


def paused(old: Object, generation: int, now: str) -> Object:
    """The status while paused. Ready is kept until the spec changes. The role's true conditions become Unknown."""
    conditions = _Conditions(old, now)
    conditions.mark_unchecked(conditions.true_role_conditions(), "Nothing is checked while paused.", generation)
    conditions.set("Paused", "True", "Paused", _PAUSED_MESSAGE, observedGeneration=generation)
    ready = condition(old, "Ready")
    if not ready or ready.get("observedGeneration") != generation:
        conditions.set("Ready", "Unknown", "Paused", _PAUSED_MESSAGE, observedGeneration=generation)
    return {**old, "conditions": conditions.as_list()}


def sdk_running(old: Object, now: str) -> Object:
    conditions = _Conditions(old, now)
    conditions.set("Running", "True", "Running", "Running reconciliation")
    conditions.set_false("Successful")
    return {**old, "conditions": conditions.as_list()}


def condition(status: Object, name: str) -> Object:
    return next((entry for entry in _entries(status) if entry.get("type") == name), {})


def _set_by_role(entry: Object, status: Object) -> bool:
    """Whether a role wrote this condition, as many Operator SDK roles do for Ready with k8s_status.

    A role's may have a generation and one of our reasons too. Ours is then known by its message, which is a fixed
    text or equals that of Reconciling or Stalled.
    """
    if not entry or ("observedGeneration" not in entry and entry.get("reason") not in _OUR_REASONS):
        return bool(entry)
    if (
        entry["type"] != "Ready"
        or entry.get("message") in (_READY_MESSAGE, _PAUSED_MESSAGE)
        or entry.get("reason") in [*Fault]
    ):
        return False
    others = (condition(status, name) for name in ("Reconciling", "Stalled"))
    return not any(all(other.get(name) == entry.get(name) for name in ("reason", "message")) for other in others)


def _set_by_loop(entry: Object, status: Object) -> bool:
    return entry.get("type") in SDK_CONDITIONS or (
        entry.get("type") in LOOP_CONDITIONS and not _set_by_role(entry, status)
    )


def _sdk_after_run(conditions: "_Conditions", outcome: Outcome) -> None:
    result = {"ansibleResult": dict(outcome.counts)} if outcome.counts else {}
    if outcome.failure:
        conditions.set_false("Running")
        conditions.set("Successful", "False", "", "")
        conditions.set("Failure", "True", "Failed", outcome.failure.message, **result)
    else:
        conditions.set("Running", "True", "Successful", "Awaiting next reconciliation", **result)
        conditions.set("Successful", "True", "Successful", "Last reconciliation succeeded")
        conditions.set("Failure", "False", "", "")


class _Conditions:
    def __init__(self, status: Object, now: str) -> None:
        self._by_type = {entry.get("type"): entry for entry in _entries(status)}
        self._now = now

    def set(self, name: str, status: str, reason: str, message: str, **more: Any) -> None:
        before = self._by_type.get(name, {})
        since = before.get("lastTransitionTime") if before.get("status") == status else None
        self._by_type[name] = {
            "type": name,
            "status": status,
            "reason": reason,
            "message": shortened(message, LONGEST_MESSAGE),
            "lastTransitionTime": since or self._now,
            **more,
        }

    def true_role_conditions(self) -> frozenset[str]:
        """The true conditions that came from `rolecall.ops.report`. Only those have a generation."""
        return frozenset(
            name
            for name, entry in self._by_type.items()
            if name and name not in _MANAGED_BY_LOOP and entry.get("status") == "True" and "observedGeneration" in entry
        )

    def mark_unchecked(self, names: Iterable[str], why: str, generation: int) -> None:
        for name in names:
            self.set(name, "Unknown", "NotChecked", why, observedGeneration=generation)

    def set_false(self, name: str) -> None:
        if name in self._by_type:
            self._by_type[name] = {**self._by_type[name], "status": "False"}

    def remove(self, name: str) -> None:
        self._by_type.pop(name, None)

    def move_to_end(self, *names: str) -> None:
        for name in names:
            if name in self._by_type:
                self._by_type[name] = self._by_type.pop(name)

    def as_list(self) -> list[Object]:
        return list(self._by_type.values())


def shortened(text: str, most_bytes: int) -> str:
    data = text.encode(errors="replace")
    return data.decode() if len(data) <= most_bytes else data[: most_bytes - 3].decode(errors="ignore") + "..."


def _entries(status: Object) -> list[Object]:
    entries = status.get("conditions")
    return [entry for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else []


def _without_nulls(value: Any) -> Any:
    """The API server drops them, and the status would then never equal the stored one."""
    if isinstance(value, Mapping):
        return {name: _without_nulls(item) for name, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value
