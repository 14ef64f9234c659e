"""Decides whether an action on a MySQL server could lose an acknowledged commit, or stop the cluster's writes.

Each function returns a Refusal, or None if the action is safe. They judge by the record and by what the servers have
just said, so a wrong condition or argument in a runbook cannot get past them. A Group comes from survey.py.
"""

from __future__ import annotations

from ..findings import name_list
from ..refusals import Refusal
from . import election
from .client import Node
from .group import Group, held
from .gtids import Gtids


def refuse_promotion(group: Group, node: Node, accept_loss: bool) -> Refusal | None:
    if receiving := election.open_receivers(group):
        return Refusal(f"the old primary is not fenced, because {_pods(receiving)} can still acknowledge its commits")
    if accept_loss:
        return None if node in election.acceptable(group) else Refusal(f"{node['pod']} cannot serve")
    if not (choice := election.elect(group)).node:
        return Refusal(choice.why)
    if not (node in group.with_data and held(node) == held(choice.node)):
        return Refusal(f"{node['pod']} does not have the same transactions as {choice.node['pod']}")
    return None


def refuse_hand_over(group: Group, node: Node) -> Refusal | None:
    if not group.primary:
        return Refusal("no server is the primary")
    if not group.is_replicating(node):
        return Refusal(f"{node['pod']} does not replicate from {group.primary['pod']}, or has diverged")
    stops = group.primary["terminating"] or group.primary["volume"] == "deleted"
    if not stops and sum(map(group.is_replicating, group.others)) < group.term.get("acks", 0):
        return Refusal("too few replicas would be left to acknowledge commits")
    return None


def refuse_following(group: Group, node: Node, primary: str) -> Refusal | None:
    if not (group.primary and group.primary["pod"] == primary):
        return Refusal(f"{primary} is not the recorded primary, or does not answer")
    if not group.can_follow(node):
        return Refusal(f"{node['pod']} {group.why_diverged(node) or 'cannot follow the primary as it is'}")
    if node["id"] not in group.voters:
        return Refusal(f"the record does not say that {node['pod']} may acknowledge commits")
    return None


def refuse_acks(group: Group, pod: str, acks: int) -> Refusal | None:
    if not (group.primary and group.primary["pod"] == pod and group.primary["id"] == group.term.get("uuid")):
        return Refusal(f"{pod} is not the recorded primary, or lacks some of its data")
    if acks < group.term["acks"]:
        return Refusal(f"the record says that a commit waits for {group.term['acks']} replicas, and not {acks}")
    return None


def refuse_opening(group: Group, pod: str, acks: int) -> Refusal | None:
    """A restarted primary commits what nobody had acknowledged. Clients must not build on its only copy."""
    if (refusal := refuse_acks(group, pod, acks)) or not group.primary:
        return refusal
    if group.primary["terminating"]:
        return Refusal(f"{pod} is stopping")
    if group.is_importing:
        return Refusal("the import has not been cut over")
    if len(ready := caught_up(group)) < acks:
        return Refusal(f"{len(ready)} of the {acks} replicas that a commit needs have all its transactions")
    return None


def refuse_import(group: Group, pod: str, copied: bool = True) -> Refusal | None:
    """With `copied`, the data must have come from the source."""
    if not (group.primary and group.primary["pod"] == pod and group.primary["super_read_only"]):
        return Refusal(f"{pod} is not the recorded primary, or takes writes")
    if not group.is_importing or (copied and not group.record["importing"].get("copying")):
        return Refusal("the record does not say that the data is being imported")
    return None


def caught_up(group: Group) -> list[Node]:
    has = Gtids.parse(group.primary["executed"]) if group.primary else Gtids()
    return [node for node in group.seen_voters if group.is_replicating(node) and has <= held(node)]


def refuse_restart(group: Group, node: Node) -> Refusal | None:
    """A restart keeps the volume, unless its PVC is being deleted."""
    if node["volume"] == "deleted":
        return refuse_retirement(group, node)
    if node is group.last_primary:
        may_serve = not node["stopped"] and len(group.nodes) > 1
        return Refusal(f"{node['pod']} is the primary, and has not handed over") if may_serve else None
    return _refuse_loss_of_acks(group, node)


def refuse_retirement(group: Group, node: Node) -> Refusal | None:
    primary = group.primary
    if node is group.last_primary or not primary or primary["volume"] != "bound" or primary["terminating"]:
        return Refusal(f"{node['pod']} may have the last copy of some data, since no other pod is seen to keep it")
    return _refuse_loss_of_acks(group, node)


def _refuse_loss_of_acks(group: Group, node: Node) -> Refusal | None:
    if not (group.primary and group.is_replicating(node)):
        return None
    left = [other for other in group.others if other is not node and group.is_replicating(other)]
    if sum(not other["terminating"] for other in left) < group.primary["acks"]:
        return Refusal(f"commits would wait, because too few replicas besides {node['pod']} acknowledge them")
    return None


def refuse_deletion_of_old_volumes(group: Group) -> Refusal | None:
    if not (group.primary and group.can_commit and group.primary["volume"] == "bound"):
        return Refusal("no primary is seen to take writes")
    return None


def _pods(nodes: list[Node]) -> str:
    return name_list(node["pod"] for node in nodes)
