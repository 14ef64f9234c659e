"""Finds the running servers whose users or settings differ from the wanted ones."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from ...module_utils.redis.cluster_state import ClusterState, is_empty_master, node_ref, replication_user
from ...module_utils.redis.topology import Node


def nodes_with_old_users(cluster: ClusterState, revision: str) -> list[Node]:
    """Return the nodes whose ACL users are out of date, with the replication permissions that each should grant.

    An empty master may have taken over the IP address of a lost master. It must refuse full syncs while some slots are
    unserved, or it could wipe a replica that holds the only copy of them.
    """
    updates = []
    for node in cluster.answered:
        gives_copies = node["gives_copies"] or not is_empty_master(node) or not cluster.unserved
        if (node["acl_revision"], node["gives_copies"]) != (revision, gives_copies):
            rules = {replication_user(node["shard"]): ["+psync", "+sync"]} if gives_copies else {}
            updates.append(node_ref(node) | {"more_rules": rules, "outdated": node["acl_revision"] != revision})
    return updates


def nodes_with_old_settings(answered: Iterable[Node], fixed_settings: Collection[str]) -> list[Node]:
    """Return the nodes with the `settings` to change, and whether any of those can be applied `online`."""
    return [
        node_ref(node)
        | {"settings": settings, "online": not node["older_config"] or not set(settings) <= set(fixed_settings)}
        for node in answered
        if (settings := _differences(node))
    ]


def needs_restart(node: Node, fixed_settings: Collection[str]) -> bool:
    """Return whether the node started before a change to a setting that servers read only at startup."""
    return node["reachable"] and node["older_config"] and any(name in fixed_settings for name in _differences(node))


def _differences(node: Node) -> dict[str, str]:
    """Return the settings to change. One that the server does not know is skipped until its upgrade restarts it."""
    wanted, actual = node["wanted_settings"], node["settings"]
    return {name: value for name, value in wanted.items() if actual.get(name, value) != value}
