"""Chooses the next step for an etcd cluster. A run takes at most one step, and the next run observes again.

A member is a dict of facts, which filter/etcd_members.py explains. No step makes the cluster lose its quorum, except
the restart of a cluster's only member.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Any

Member = dict[str, Any]

FULL = 0.9  # of the quota. Above this, a disarmed NOSPACE alarm would be raised again at once.


@dataclass(frozen=True)
class Step:
    """`action` names a file in roles/etcd_cluster/tasks/steps/. `why` ends the sentence in status and in the Event."""

    action: str
    member: Member | None = None
    why: str = ""


@dataclass(frozen=True)
class Goal:
    """What the spec asks for, and what limits this run."""

    size: int
    frozen: bool = False  # no rollout: the spec is invalid, or a pod runs the wrong version
    trial: bool = False  # an upgrade is rolling: a member that fails on the new version is not replaced
    suspect: str | None = None  # the member whose failure started the rollback
    may_roll: bool = True  # the maintenance window and the rollout limit allow restarts
    nospace: bool = False  # the NOSPACE alarm is active
    quota: int = 2**31
    defragment_bytes: int = 100 * 2**20
    defragment_waste: float = 0.45


def quorum_of(voters: int) -> int:
    return voters // 2 + 1


def next_step(members: list[Member], goal: Goal) -> Step | None:
    """Returns the most urgent step that is safe now, or None.

    A member is `leader` only if it has just shown that it has a quorum. Without one, the only step is to restart a
    broken pod.
    """
    listed = [member for member in members if member["listed"]]
    voters = [member for member in listed if not member["learner"]]
    if step := _roll_back_member(members, goal):
        return step
    if not any(voter["leader"] for voter in voters):
        return _restart_broken(members)
    if step := _remove_dead_member(members, goal) or _restart_broken(listed) or _remove_idle_surplus(listed, goal):
        return step
    if not all(voter["healthy"] for voter in voters):
        return None
    if first_member := next((member for member in voters if member["bootstrapping"]), None):
        return Step("restart", first_member, "so that it can never bootstrap a cluster again")
    if learner := next((member for member in listed if member["learner"]), None):
        return Step("promote", learner, "because it has caught up") if learner["caught_up"] else None
    if _effective_size(listed) < goal.size:
        return Step("add")
    if not all(voter["ready"] for voter in voters):  # clients need the other members while one stops
        return None
    rolls = not goal.frozen and (goal.may_roll or goal.nospace)  # a larger quota needs a restart, and cannot wait
    return _shrink(voters, goal) or (_roll(voters) if rolls else None) or _maintenance_step(voters, goal)


def _effective_size(listed: list[Member]) -> int:
    """Counts the members, without those whose PVC was deleted.

    Such a member serves only until its pod ends, so its replacement is added before it is removed.
    """
    return sum(not member["pvc_deleted"] for member in listed)


def _is_down(member: Member) -> bool:
    """Whether the leader has lost its connection to the member. That the operator cannot reach it proves nothing."""
    return not member["healthy"] and member["connected"] is False


def _roll_back_member(members: list[Member], goal: Goal) -> Step | None:
    """Restarts the member that failed an upgrade on the old version, even if it answers, if all others are healthy."""
    for member in members:
        others_serve = all(each["healthy"] for each in members if each is not member and each["has_resources"])
        down = not (member["healthy"] and member["ready"]) if member["name"] == goal.suspect else False
        if down and member["outdated"] and member["restartable"] and others_serve:
            return Step("restart", member, "because it did not come up on the new version")
    return None


def _remove_dead_member(members: list[Member], goal: Goal) -> Step | None:
    """Removes a dead member from etcd. A later run then deletes its StatefulSet and PVC."""
    for member in members:
        if not member["listed"] and member["has_resources"]:
            return Step("discard", member, "because it is no longer a member")
    for member in members:
        if member["listed"] and member["dead"] and _is_down(member) and not (goal.trial and member["updated"]):
            return Step("remove", member, f"because {member['dead']}")
    return None


def _restart_broken(members: list[Member]) -> Step | None:
    """Restarts an outdated member that cannot run, so that correcting a bad spec heals it.

    A member that is only busy, or whose volume is damaged, is left alone. So is a member whose pod template works for
    others, while another member is still trying the new template.
    """
    on_trial = any(
        each["restartable"] and not (each["outdated"] or each["template_verified"] or each["dead"]) for each in members
    )
    for member in members:
        broken = not any(member[fact] for fact in ("answered", "ready", "connected", "alive", "damaged"))
        if member["outdated"] and member["restartable"] and broken and not (on_trial and member["template_verified"]):
            return Step("restart", member, "because it is down and its pod is outdated")
    return None


def _remove_idle_surplus(listed: list[Member], goal: Goal) -> Step | None:
    """When there are too many members, removes one that serves no clients: a learner, or else one that is down."""
    if _effective_size(listed) <= goal.size:
        return None
    down = [member for member in listed if _is_down(member) and not member["alive"]]
    candidates = [member for member in listed if member["learner"]] or down
    return Step("remove", candidates[-1], "because the cluster is scaling down") if candidates else None


def _shrink(voters: list[Member], goal: Goal) -> Step | None:
    """Removes a voter too many. One whose PVC was deleted goes first, then one that shares a node or a zone."""
    if len(voters) <= goal.size:
        return None
    nodes, zones = (Counter(voter[place] for voter in voters) for place in ("node", "zone"))
    leaving = max(
        voters,
        key=lambda voter: (
            voter["pvc_deleted"],
            nodes[voter["node"]],
            zones[voter["zone"]],
            voter["outdated"],
            voter["index"],
        ),
    )
    why = "because its PVC was deleted" if leaving["pvc_deleted"] else "because the cluster is scaling down"
    return _after_leader_transfer(Step("remove", leaving, why), voters)


def _roll(voters: list[Member]) -> Step | None:
    """Restarts one outdated voter, the leader last.

    By now the cluster has the odd size of its spec, so it never has two voters, where stopping either loses the
    quorum.
    """
    outdated = [voter for voter in voters if voter["outdated"] and voter["restartable"]]
    if not outdated:
        return None
    return _after_leader_transfer(
        Step("restart", min(outdated, key=lambda voter: voter["leader"]), "because its pod is outdated"), voters
    )


def _maintenance_step(voters: list[Member], goal: Goal) -> Step | None:
    """Frees space: recovers from the NOSPACE alarm, or defragments a member, the leader last."""
    full = [voter for voter in voters if voter["size"] >= FULL * goal.quota]
    if goal.nospace and not full:
        return Step("disarm")
    if goal.nospace and (not_compacted := [voter for voter in full if voter["reclaimed_at"] != voter["revision"]]):
        return Step("reclaim", min(not_compacted, key=lambda voter: voter["leader"]), "because the database is full")
    fragmented = [
        voter
        for voter in voters
        if voter["size"] >= goal.defragment_bytes and voter["in_use"] <= (1 - goal.defragment_waste) * voter["size"]
    ]
    if not fragmented:
        return None
    member = min(fragmented, key=lambda voter: voter["leader"])
    return _after_leader_transfer(Step("defragment", member, "because much of its database is free space"), voters)


def _after_leader_transfer(step: Step, voters: list[Member]) -> Step:
    """Returns `step`, or first a leadership transfer if the step would interrupt the leader.

    The next run then checks that all members follow the new leader before it takes the step.
    """
    others = [voter for voter in voters if voter is not step.member]
    if not (step.member and step.member["leader"] and others):
        return step
    successor = min(others, key=lambda voter: (voter["pvc_deleted"], voter["outdated"], voter["index"]))
    return Step("move_leader", successor, f"so that it is safe to {step.action} {step.member['name']}")
