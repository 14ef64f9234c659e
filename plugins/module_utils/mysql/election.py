"""Decides whether a MySQLCluster has lost its primary, and which server can replace it without losing a commit.

The old primary need not be reachable. It is fenced by stopping the receivers of its replicas: its commits then wait for
ever. If fewer than `acks` voters are left out of that, every acknowledged commit is on one of the others, or in the
floor.
"""

from __future__ import annotations

import hashlib
from typing import NamedTuple

from ..findings import name_list
from .client import Node
from .group import Group, cannot_apply, held, receiver
from .gtids import Gtids

_CANNOT_CONNECT = (2003, 2013)


class Choice(NamedTuple):
    """Either the `node` to promote, or None. `why` is a clause in both cases."""

    node: Node | None
    why: str
    may_lose_data: bool = False


def is_lost(group: Group, silence: float, fenced: bool = False) -> bool:
    """Whether the primary should be replaced. `fenced` says that this run has already stopped the receivers."""
    if group.primary:
        return _is_cut_off(group, silence, fenced)
    last = group.last_primary
    # On a lost node a server may run on and feed its replicas, but no Service leads to it.
    if not last or last["reachable"] or last["lost"]:
        return True
    return not any(_hears(group, node, 0 if last["stopped"] else silence) for node in group.answered)


def _hears(group: Group, node: Node, silence: float) -> bool:
    """A replica that has missed a failover may hear the former primary, which says nothing about this one."""
    if receiver(node) != "connecting":
        return receiver(node) == "on" and node["source"]["id"] == group.term.get("uuid")
    return node["source"]["silent_seconds"] is not None and node["source"]["silent_seconds"] < silence


def _is_cut_off(group: Group, silence: float, fenced: bool) -> bool:
    """Whether the network parts a primary from all its replicas. A read-only one stays, so that this happens once."""
    if not (group.primary and group.is_writable and group.seen_voters):
        return False
    links = [node["source"] for node in group.seen_voters]
    if fenced:
        return all(receiver(node) == "off" for node in group.seen_voters)
    return all(
        link and link["receiving"] == "connecting" and link["receive_errno"] in _CANNOT_CONNECT for link in links
    ) and all(link["host"] == group.primary["ip"] and (link["silent_seconds"] or 0) >= silence for link in links)


def open_receivers(group: Group) -> list[Node]:
    return [node for node in group.answered if receiver(node) != "off"]


def elect(group: Group, consent: str = "") -> Choice:
    """Chooses from what the servers hold now. The choice is final only if no receiver is open."""
    safe = _successor(group) if group.term else _first_primary(group)
    accepted = [node for node in acceptable(group) if consent == loss_id(group, node)]
    return Choice(accepted[0], "a person has accepted the loss of data", True) if accepted and not safe.node else safe


def _successor(group: Group) -> Choice:
    term = group.term
    if not term.get("acks") or term.get("unconfirmed"):
        return Choice(None, f"the commits of {term['pod']} have not waited for a replica")
    seen = {node["id"] for node in group.seen_voters}
    if len(unseen := [pod for uuid, pod in group.voters.items() if uuid not in seen]) >= term["acks"]:
        return Choice(None, f"an acknowledged commit may be only on {name_list([term['pod'], *sorted(unseen)])}")
    complete = [node for node in _able(group) if node["id"] != term["uuid"] and group.required <= held(node)]
    clean = [node for node in complete if held(node) - held(node).of(term["uuid"]) <= group.required]
    if clean:
        return Choice(min(clean, key=_rank), "it has every commit that was acknowledged")
    if complete:
        return Choice(None, f"{complete[0]['pod']} has every commit, and also transactions that no primary has sent")
    return Choice(None, "no other server can apply every commit that was acknowledged")


def _first_primary(group: Group) -> Choice:
    """For a new cluster, or volumes without a record. Any server could have the latest data, so all must answer."""
    if silent := [node["pod"] for node in group.nodes if not node["reachable"]]:
        return Choice(None, f"there is no answer from {name_list(silent)}")
    everything = Gtids.union(map(held, group.with_data))
    if group.record.get("formed") and not everything:
        return Choice(None, "every volume is empty")
    if complete := [node for node in _able(group) if everything <= held(node)]:
        return Choice(min(complete, key=_rank), "it has all the data")
    return Choice(None, "no server has all the transactions of the others")


def _able(group: Group) -> list[Node]:
    return [node for node in group.with_data if not cannot_apply(node)]


def _rank(node: Node) -> tuple[object, ...]:
    """An older version comes first, because it cannot follow a newer one. Then the server with the least to apply."""
    stops = node["terminating"] or node["volume"] == "deleted"
    return stops, version_of(node), -Gtids.parse(node["executed"]).count(), node["pod"]


def version_of(node: Node) -> tuple[int, ...]:
    return tuple(map(int, node["version"].split(".")))


def acceptable(group: Group) -> list[Node]:
    """The servers that a person may choose as a last resort, the one that lacks the least first."""
    able = [node for node in _able(group) if not node["terminating"]]
    return sorted(able, key=lambda node: ((group.required - held(node)).count(), -held(node).count(), node["pod"]))


def loss_id(group: Group, node: Node) -> str:
    """Names one loss, so that an annotation that is left behind accepts no later one."""
    loss = (group.term.get("uuid"), group.term.get("floor"), node["id"], str(held(node)))
    return hashlib.sha256(repr(loss).encode()).hexdigest()[:10]


def followers_of(group: Group, successor: Node) -> list[Node]:
    """The servers that can follow a new primary as they are."""
    has, purged = held(successor), Gtids.parse(successor["purged"])
    return [
        node
        for node in _able(group)
        if node["id"] != successor["id"] and node["super_read_only"] and purged <= held(node) <= has
        if held(node) or not has
    ]
