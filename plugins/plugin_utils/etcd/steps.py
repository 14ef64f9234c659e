"""The next step for an etcd cluster. At most one is safe at a time, and the next run looks again.

A member is a dict of facts: see filter/etcd_members.py. No step here costs a quorum that there is.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Any

Member = dict[str, Any]

FULL = 0.9  # of the quota. An alarm that was disarmed above this would be back at once.


@dataclass(frozen=True)
class Step:
    action: str
    member: Member | None = None
    why: str = ""


@dataclass(frozen=True)
class Goal:
    size: int
    frozen: bool = False  # only heal: the spec is refused, or a pod runs another version than it should
    trial: bool = False  # of a new version: a member that fails on it is rolled back, and not replaced
    suspect: str | None = None  # the member that did fail on it
    may_roll: bool = True
    nospace: bool = False
    quota: int = 2**31
    defragment_bytes: int = 100 * 2**20
    defragment_waste: float = 0.45


def quorum_of(voters: int) -> int:
    return voters // 2 + 1


def next_step(members: list[Member], goal: Goal) -> Step | None:
    """Only a leader that has just proved its quorum is `leader`. Without one, nothing but a broken pod is touched."""
    listed = [member for member in members if member["listed"]]
    voters = [member for member in listed if not member["learner"]]
    if step := _take_back(members, goal):
        return step
    if not any(voter["leader"] for voter in voters):
        return _restart_broken(members)
    if step := _bury(members, goal) or _restart_broken(listed) or _drop_surplus_that_is_down(listed, goal):
        return step
    if not all(voter["healthy"] for voter in voters):
        return None
    if founder := next((member for member in voters if member["founding"]), None):
        return Step("restart", founder, "so that it can never found a cluster again")
    if learner := next((member for member in listed if member["learner"]), None):
        return Step("promote", learner, "as it has caught up") if learner["caught_up"] else None
    if _count(listed) < goal.size:
        return Step("add")
    if not all(voter["ready"] for voter in voters):  # clients could not go to the others
        return None
    rolls = not goal.frozen and (goal.may_roll or goal.nospace)  # a larger quota takes a restart, and that is healing
    return _shrink(voters, goal) or (_roll(voters) if rolls else None) or _tidy(voters, goal)


def _count(listed: list[Member]) -> int:
    """One whose claim was deleted serves only until its pod ends, so its replacement comes first."""
    return sum(not member["doomed"] for member in listed)


def _is_down(member: Member) -> bool:
    """By the leader's word. That the operator cannot reach a member proves nothing."""
    return not member["healthy"] and member["connected"] is False


def _take_back(members: list[Member], goal: Goal) -> Step | None:
    """Even if it answers, as long as the quorum does without it."""
    for member in members:
        others_serve = all(each["healthy"] for each in members if each is not member and each["leftover"])
        down = not (member["healthy"] and member["ready"]) if member["name"] == goal.suspect else False
        if down and member["outdated"] and member["restartable"] and others_serve:
            return Step("restart", member, "as it did not come up on the new version")
    return None


def _bury(members: list[Member], goal: Goal) -> Step | None:
    for member in members:
        if not member["listed"] and member["leftover"]:
            return Step("discard", member, "as it is no longer a member")
    for member in members:
        if member["listed"] and member["dead"] and _is_down(member) and not (goal.trial and member["updated"]):
            return Step("remove", member, f"as {member['dead']}")
    return None


def _restart_broken(members: list[Member]) -> Step | None:
    """Restarts an outdated member that cannot run, so that correcting a bad spec heals it.

    Not one that is only busy, nor one whose volume is at fault. A pod template that works for other members is also
    not exchanged for one that is still on trial.
    """
    on_trial = any(each["restartable"] and not (each["outdated"] or each["proven"] or each["dead"]) for each in members)
    for member in members:
        broken = not any(member[fact] for fact in ("answered", "ready", "connected", "alive", "damaged"))
        if member["outdated"] and member["restartable"] and broken and not (on_trial and member["proven"]):
            return Step("restart", member, "as it is outdated and does not serve")
    return None


def _drop_surplus_that_is_down(listed: list[Member], goal: Goal) -> Step | None:
    if _count(listed) <= goal.size:
        return None
    down = [member for member in listed if _is_down(member) and not member["alive"]]
    spare = [member for member in listed if member["learner"]] or down
    return Step("remove", spare[-1], "as the cluster shrinks") if spare else None


def _shrink(voters: list[Member], goal: Goal) -> Step | None:
    if len(voters) <= goal.size:
        return None
    hosts, zones = (Counter(voter[place] for voter in voters) for place in ("host", "zone"))
    victim = max(
        voters,
        key=lambda voter: (
            voter["doomed"],
            hosts[voter["host"]],
            zones[voter["zone"]],
            voter["outdated"],
            voter["index"],
        ),
    )
    why = "as its volume claim was deleted" if victim["doomed"] else "as the cluster shrinks"
    return _as_follower(Step("remove", victim, why), voters)


def _roll(voters: list[Member]) -> Step | None:
    """There are as many as the spec says, so never two, of which neither could stop."""
    outdated = [voter for voter in voters if voter["outdated"] and voter["restartable"]]
    if not outdated:
        return None
    return _as_follower(Step("restart", min(outdated, key=lambda voter: voter["leader"]), "as it is outdated"), voters)


def _tidy(voters: list[Member], goal: Goal) -> Step | None:
    full = [voter for voter in voters if voter["size"] >= FULL * goal.quota]
    if goal.nospace and not full:
        return Step("disarm")
    if goal.nospace and (untried := [voter for voter in full if voter["reclaimed_at"] != voter["revision"]]):
        return Step("reclaim", min(untried, key=lambda voter: voter["leader"]), "as the database is full")
    wasteful = [
        voter
        for voter in voters
        if voter["size"] >= goal.defragment_bytes and voter["in_use"] <= (1 - goal.defragment_waste) * voter["size"]
    ]
    if not wasteful:
        return None
    member = min(wasteful, key=lambda voter: voter["leader"])
    return _as_follower(Step("defragment", member, "as much of its database is free space"), voters)


def _as_follower(step: Step, voters: list[Member]) -> Step:
    """A leader hands over first. The next run then sees whether the others can all follow the new one."""
    others = [voter for voter in voters if voter is not step.member]
    if not (step.member and step.member["leader"] and others):
        return step
    successor = min(others, key=lambda voter: (voter["doomed"], voter["outdated"], voter["index"]))
    return Step("move_leader", successor, f"so that {step.member['name']} is a follower for the step {step.action}")
