"""Finds what a MySQLCluster must change to match its spec: its size, its pods, and its primary."""

from __future__ import annotations

from collections.abc import Iterable

from ...module_utils.mysql.client import Node
from ...module_utils.mysql.election import version_of
from ...module_utils.mysql.group import Group, acks_for
from .healing import is_kept


def able_replicas(group: Group, max_lag: float) -> list[Node]:
    """Returns the replicas that could take over now, the best first."""
    able = [node for node in group.others if group.is_in_sync(node, max_lag) and node["volume"] == "bound"]

    def rank(node: Node) -> tuple[object, ...]:
        lag = node["source"]["lag"] or 0
        return not node["ready"], bool(node["cordoned"]), node["outdated"], lag > 1, node["number"]

    return sorted((node for node in able if not node["terminating"]), key=rank)


def successors_of_stopping_primary(group: Group, max_lag: float) -> list[Node]:
    """A replica on the oldest version comes first, because the others could not follow a newer one."""
    primary = group.primary
    is_stopping = primary and (primary["terminating"] or primary["volume"] == "deleted")
    return sorted(able_replicas(group, max_lag), key=version_of)[:1] if is_stopping else []


def failover_candidates(group: Group, max_lag: float) -> list[Node]:
    able = (node for node in able_replicas(group, max_lag) if node["ready"])
    return on_same_version(group, able) if group.can_commit else []


def on_same_version(group: Group, nodes: Iterable[Node]) -> list[Node]:
    """Only an upgrade moves the primary to another version on purpose."""
    return [node for node in nodes if group.primary and version_of(node) == version_of(group.primary)]


def wanted_acks(group: Group, instances: int, max_lag: float) -> int:
    """For how many replicas a commit should wait now. The number rises only once that many are in sync."""
    wanted = acks_for(instances)
    in_sync = sum(group.is_in_sync(node, max_lag) for node in group.others)
    return wanted if in_sync >= wanted else min(wanted, int(group.term.get("acks", wanted)))


def surplus_instances(group: Group, instances: int, max_lag: float) -> list[Node]:
    """Returns the instances that a scale-in removes: never the primary, and the least useful first."""

    def rank(node: Node) -> tuple[object, ...]:
        shares_host = sum(other["host"] == node["host"] for other in group.nodes) > 1
        serves = node["volume"] == "bound" and group.is_in_sync(node, max_lag)
        return serves, not node["cordoned"], not shares_host, -node["number"]

    return sorted(group.others, key=rank)[: max(len(group.nodes) - instances, 0)]


def may_shrink(group: Group, instances: int) -> bool:
    is_serving = group.is_writable or group.is_importing
    return bool(group.primary and is_kept(group) and is_serving and group.primary["acks"] <= acks_for(instances))


def restartable_pods(group: Group, outdated: Iterable[Node]) -> list[Node]:
    """Returns the next outdated pod, replicas first. A primary restarts only if it is alone, and could start again."""
    pods = [node for node in outdated if node is not group.primary or (len(group.nodes) == 1 and not node["pinned"])]
    pods.sort(key=lambda node: (node["ready"], -node["number"]))
    return [{"pod": node["pod"], "uid": node["uid"], "outage": node is group.primary} for node in pods[:1]]
