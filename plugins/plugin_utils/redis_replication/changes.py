"""Finds what a Redis must change to match its spec: users, settings, pods to restart or remove, and its primary."""

from __future__ import annotations

from collections.abc import Iterable

from ...module_utils.redis.cluster_state import node_ref, version_key
from ...module_utils.redis.topology import Node
from .group import Group
from .healing import is_served


def nodes_with_old_users(group: Group, revision: str, replication_user: str) -> list[Node]:
    """A server may give copies once it is the primary or in sync with it. Before that, a copy could erase a replica."""
    updates = []
    for node in group.answered:
        gives_copies = node["gives_copies"] or node is group.primary or group.is_in_sync(node)
        if (node["acl_revision"], node["gives_copies"]) != (revision, gives_copies) and not node["terminating"]:
            rules = {replication_user: ["+psync", "+sync"]} if gives_copies else {}
            updates.append(node_ref(node) | {"more_rules": rules, "outdated": node["acl_revision"] != revision})
    return updates


def able_replicas(group: Group) -> list[Node]:
    """Returns the replicas that could take over now without a lost write, the best first."""
    able = [node for node in group.others if group.is_in_sync(node) and node["volume"] == "bound"]

    def rank(node: Node) -> tuple[object, ...]:
        return not node["ready"], node["leaving"], bool(node["cordoned"]), node["outdated"], node["ordinal"]

    return sorted((node for node in able if not node["terminating"]), key=rank)


def successor_of_stopping_primary(group: Group) -> list[Node]:
    primary = group.primary
    is_stopping = primary and primary["in_service"] and (primary["terminating"] or primary["volume"] == "deleted")
    return [node_ref(node) for node in able_replicas(group)[:1] if is_stopping]


def successor_that_stays(group: Group) -> list[Node]:
    return [node_ref(node) for node in able_replicas(group) if node["ready"] and not node["leaving"]][:1]


def failover_candidates(group: Group) -> list[Node]:
    """A replica on another version is left out, because an older server cannot sync from a newer one."""
    able = (node for node in able_replicas(group) if node["ready"] and not node["leaving"])
    return [node for node in able if group.primary and version_key(node) == version_key(group.primary)]


def removable_pods(group: Group) -> list[str]:
    """A StatefulSet removes its last pods, so none can go while the primary is among them."""
    if not (group.primary and is_served(group)) or group.primary["leaving"]:
        return []
    leaving = [node for node in group.others if node["leaving"] and not node["gone"]]
    return [] if any(node.get("role") == "primary" for node in leaving) else [node["pod"] for node in leaving]


def restartable_pods(group: Group, outdated: Iterable[Node]) -> list[Node]:
    """Returns the next outdated pod, replicas first. A primary restarts only if it is alone, and could start again."""
    pods = [node for node in outdated if node is not group.primary or (len(group.nodes) == 1 and not node["pinned"])]
    pods.sort(key=lambda node: (node["ready"], version_key(node) if node["reachable"] else (), -node["ordinal"]))
    return [
        {"pod": node["pod"], "uid": node["uid"], "role": node.get("role", "replica"), "outage": node is group.primary}
        for node in pods[:1]
    ]
