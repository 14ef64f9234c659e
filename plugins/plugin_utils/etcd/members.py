"""Groups the members of an etcd cluster by their condition. The runbook decides what to do about each group.

A member is a dict of facts, which filter/etcd_members.py explains.
"""

from __future__ import annotations

from collections import Counter
from typing import Any

from ..cordons import can_move

Member = dict[str, Any]


def quorum_of(voters: int) -> int:
    return voters // 2 + 1


def is_down(member: Member) -> bool:
    """Whether the leader has lost its connection to the member. That the operator cannot reach it proves nothing."""
    return not member["healthy"] and member["connected"] is False


def failed_upgrade(members: list[Member], suspect: str | None) -> list[Member]:
    """Returns the member that started a rollback, if it is still down on the new version and all others serve."""
    return [
        member
        for member in members
        if member["name"] == suspect and not (member["healthy"] and member["ready"])
        if member["outdated"] and member["restartable"]
        if all(each["healthy"] for each in members if each is not member and each["has_resources"])
    ]


def lost(listed: list[Member], on_trial: bool) -> list[Member]:
    """Returns the members that Kubernetes shows to be dead, and that the leader has lost too.

    While an upgrade is `on_trial`, a member that fails on the new version is left out, because a rollback heals it.
    """
    return [each for each in listed if each["dead"] and is_down(each) and not (on_trial and each["updated"])]


def movable(listed: list[Member]) -> list[Member]:
    """Returns the members that a drain has evicted, and that a new member on another node can replace.

    An uncordon would bring such a member back with its data. So it stays while any other fault threatens the quorum.
    """
    others = [member for member in listed if not (member["learner"] or member["stranded"])]
    if not all(voter["healthy"] for voter in others) or all(voter["pvc_deleted"] for voter in others):
        return []
    return [member for member in listed if can_move(member) and is_down(member)]


def needs_restart(member: Member) -> bool:
    return bool(member["outdated"] or member["restart_requested"])


def crowded_node(voters: list[Member]) -> list[Member]:
    """Returns the voters that share a node whose loss would cost the quorum, if there are enough to spread."""
    for node in dict.fromkeys(voter["node"] for voter in voters if voter["node"]):
        there = [voter for voter in voters if voter["node"] == node]
        if len(voters) > 2 and len(voters) - len(there) < quorum_of(len(voters)):
            return there
    return []


def broken(members: list[Member]) -> list[Member]:
    """Returns the outdated members that cannot run, and that a corrected spec may therefore heal.

    A member that is only busy, or whose volume is damaged, is left out. So is a member whose pod template works for
    others, while another member is still trying the new template.
    """
    on_trial = any(
        each["restartable"] and not (each["outdated"] or each["template_verified"] or each["dead"]) for each in members
    )
    return [
        member
        for member in members
        if member["outdated"] and member["restartable"] and not (on_trial and member["template_verified"])
        if not any(member[fact] for fact in ("answered", "ready", "connected", "alive", "damaged"))
    ]


def idle(listed: list[Member]) -> list[Member]:
    """Returns the members that serve no clients, newest first: the learners, and then the voters that are down."""
    down = [member for member in listed if not member["learner"] and is_down(member) and not member["alive"]]
    return [*down, *(member for member in listed if member["learner"])][::-1]


def in_removal_order(voters: list[Member]) -> list[Member]:
    """Sorts voters: first one that is already leaving or is on a cordoned node, then one that shares a node or zone."""
    nodes, zones = (Counter(voter[place] for voter in voters) for place in ("node", "zone"))

    def rank(voter: Member) -> tuple[int, ...]:
        crowding = nodes[voter["node"]], zones[voter["zone"]]
        leaving = voter["pvc_deleted"], voter["leaving"], voter["removed"], bool(voter["cordoned"])
        return *leaving, *crowding, voter["outdated"], voter["index"]

    return sorted(voters, key=rank, reverse=True)


def leader_last(voters: list[Member]) -> list[Member]:
    return sorted(voters, key=lambda voter: voter["leader"])


def successors(voters: list[Member]) -> list[Member]:
    """Returns the healthy followers, first the one that is least likely to be removed or restarted next."""
    return sorted(
        (voter for voter in voters if voter["healthy"] and not voter["leader"]),
        key=lambda voter: (voter["leaving"], bool(voter["cordoned"]), needs_restart(voter), voter["index"]),
    )


def next_leader(voters: list[Member]) -> Member | None:
    return next(iter(successors(voters)), None)
