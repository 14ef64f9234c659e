"""Finds the failovers, replacements and removals between two observations of a store, whoever has made them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypedDict

from ..module_utils.kube.pods import Object


class Topology(TypedDict):
    """What a store's status says about its members. A group has one leader: it is a shard, or the whole cluster."""

    cluster: str | None  # an ID that changes when a restore replaces all members
    title: str  # the store's word for a leader
    leaders: dict[str, str | None]  # by group. None if it has none now, or that is not known
    members: dict[str, dict[str, str | None]]  # by group, the ID of each member by name
    healthy: bool  # every member serves
    size: int  # how many members the spec asks for


def known(topology: Topology) -> Object:
    """Returns the leaders and members that are known, in the form of status.lastSeen."""
    leaders = {group: name for group, name in topology["leaders"].items() if name}
    members = {group: {name: id_ for name, id_ in ids.items() if id_} for group, ids in topology["members"].items()}
    return {"cluster": topology["cluster"] or "", "leaders": leaders, "members": members}


def compare(before: Object, now: Topology) -> tuple[list[Object], Object]:
    """Returns the changes since `before`, which is from `known` or from here, and what to compare with next time.

    A group without a leader keeps its last one. Members are compared only when all are healthy and none is still to
    come or go, because half a replacement looks like a removal.
    """
    current = known(now)
    if before["cluster"] != current["cluster"]:
        return [], current
    leaders = {group: name for group, name in before["leaders"].items() if group in now["leaders"]} | current["leaders"]
    changes = [
        {"step": "failover", "from": old, "to": leaders[group]}
        for group, old in before["leaders"].items()
        if leaders.get(group, old) != old
    ]
    if not (now["healthy"] and _count(current) in (now["size"], _count(before))):
        return changes, before | {"leaders": leaders}
    for group, members in before["members"].items():
        changes += _member_changes(members, current["members"].get(group, {}))
    return changes, current | {"leaders": leaders}


def _member_changes(old: dict[str, str], new: dict[str, str]) -> Iterator[Object]:
    """A member is replaced by one of its own name with another ID, or else by one whose name is new."""
    added = [name for name in new if name not in old]
    for name in (name for name in old if old[name] != new.get(name)):
        if name in new or added:
            yield {"step": "replace_member", "member": name, "replacement": name if name in new else added.pop(0)}
        else:
            yield {"step": "remove_member", "member": name}


def _count(seen: Object) -> int:
    return sum(map(len, seen["members"].values()))
