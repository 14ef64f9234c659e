"""Follows the restart and the failover that a person asks for with an annotation on a store.

Each has an entry in the store's record, with the annotation's value as `request`, a `phase` and a `message`. So a value
is carried out once, even if status is lost or the annotation stays in Git. Removing the annotation drops the entry.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypedDict

from ..module_utils.findings import name_list
from ..module_utils.kube.pods import Object

RESTART, FAILOVER = "rolecall.dev/restart", "rolecall.dev/failover"
RUNNING, STALLED, COMPLETED, REFUSED, FAILED = "Running", "Stalled", "Completed", "Refused", "Failed"
ANY_POD = "any"
FAILOVER_SECONDS = 60  # a failover that came much later than its request would surprise


class FailoverGroup(TypedDict):
    """The pods that hold the same data: a shard, or the whole store."""

    leader: str | None
    members: list[str]
    candidates: list[str]  # the members that could take over now without losing a write, the best first


def pod_id(pod: Object) -> str:
    """Enough of the UID to tell a pod from the next one of its name."""
    return str(pod["metadata"]["uid"][:8])


def restart(request: str, known: Object, pods: Sequence[Object], health: Object) -> Object:
    """Returns the entry for a restart. While that runs, `pods` has the IDs of the pods that existed at its request."""
    # PartlyApplied is about something that the store does without, so it stops no rollout.
    is_stalled = health["stalled"] and health["reason"] != "PartlyApplied"
    if known.get("request") != request:
        if is_stalled:
            return _entry(request, REFUSED, f"No pod is restarted while the store is Stalled. {health['message']}")
        return _entry(request, RUNNING, "Restarting every pod, one at a time.", pods=sorted(map(pod_id, pods)))
    if known["phase"] not in (RUNNING, STALLED):
        return known
    is_settled = health["ready"] or (health["stalled"] and not is_stalled)
    if is_settled and not any(pod_id(pod) in known["pods"] for pod in pods):
        return _entry(request, COMPLETED, "Every pod has been restarted.")
    if is_stalled:
        message = "The restart goes on once the store is no longer Stalled."
        return _entry(request, STALLED, message, pods=known["pods"])
    return _entry(request, RUNNING, "Restarting every pod, one at a time.", pods=known["pods"])


def failover(request: str, known: Object, groups: Sequence[FailoverGroup], health: Object, now: float) -> Object:
    """Returns the entry for a failover.

    `to` has the pods to promote. They are chosen once, so that a run that is killed cannot cause a second failover.
    `keep` has the leaders that the store must not move for a better spread.
    """
    if known.get("request") != request:
        return _new_failover(request, known, groups, now)
    if known["phase"] != RUNNING:
        return known
    leaders = {group["leader"] for group in groups}
    if not (waiting := [pod for pod in known["to"] if pod not in leaders]):
        return _entry(request, COMPLETED, f"Failed over to {name_list(known['to'])}.", keep=known["keep"])
    if now - known["since"] < FAILOVER_SECONDS:
        return known
    message = f"{name_list(waiting)} did not take over within {FAILOVER_SECONDS} s. {health['message']}"
    return _entry(request, FAILED, message, keep=known["keep"])


def before_forming(request: str) -> Object:
    message = "The request came while the store was being created, imported or restored, so nothing is done."
    return _entry(request, REFUSED, message)


def _new_failover(request: str, known: Object, groups: Sequence[FailoverGroup], now: float) -> Object:
    target = request.partition("@")[0]
    chosen = [group for group in groups if target in (ANY_POD, *group["members"])]
    if not chosen:
        pods = name_list(pod for group in groups for pod in group["members"]) or "none yet"
        problem = f"{target[:80]!r} is not a pod that can lead. Name {ANY_POD}, or one of these: {pods}."
    else:
        problem = next(filter(None, (_why_not(target, group) for group in chosen)), "")
    if problem:
        return _entry(request, REFUSED, problem, keep=known.get("keep", []))
    to = [group["candidates"][0] if target == ANY_POD else target for group in chosen]
    keep = to + [group["leader"] for group in groups if group["leader"] and group not in chosen]
    if target == chosen[0]["leader"]:
        return _entry(request, COMPLETED, f"{target} already leads, so there was no failover.", keep=keep)
    return _entry(request, RUNNING, f"Failing over to {name_list(to)}.", to=to, keep=keep, since=int(now))


def _why_not(target: str, group: FailoverGroup) -> str:
    leader, candidates = group["leader"], group["candidates"]
    if not leader:
        return f"None of {name_list(group['members'])} is known to lead. Ask again when the store has healed."
    if target in (leader, *candidates) or (target == ANY_POD and candidates):
        return ""
    if group["members"] == [leader]:
        return f"{leader} has the only copy of its data, so no pod can take over. Add a replica first."
    who = "No pod can" if target == ANY_POD else f"{target} cannot"
    instead = f"These can: {name_list(candidates)}." if candidates else "Ask again when the store is Ready."
    return f"{who} take over from {leader} now. That takes a pod that is ready, in sync and not leaving. {instead}"


def _entry(request: str, phase: str, message: str, **more: object) -> Object:
    return {"request": request, "phase": phase, "message": message, **more}
