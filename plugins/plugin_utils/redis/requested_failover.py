"""Finds the replicas of a Redis Cluster that may take over when a person asks for a failover."""

from __future__ import annotations

from collections.abc import Collection

from ...module_utils.redis.cluster_state import ClusterState, node_ref
from ...module_utils.redis.topology import Node


def failover_groups(cluster: ClusterState) -> list[Node]:
    """Return a group for each shard, except one that serves no slots: it is still to be filled, or is leaving."""
    return [
        {
            "leader": master["pod"] if master else None,
            "members": [node["pod"] for node in shard],
            "candidates": [node["pod"] for node in _candidates(cluster, shard)],
        }
        for shard in cluster.shards
        if not (master := cluster.master_of(shard)) or master["slots"]
    ]


def requested_replicas(cluster: ClusterState, pods: Collection[str]) -> list[Node]:
    """Return a planned failover for each of the pods that can take over, unless keys are being moved."""
    if not pods or any(node["open_slots"] or node["busy"] for node in cluster.answered):
        return []
    able = (node for shard in cluster.shards for node in _candidates(cluster, shard))
    return [node_ref(node) | {"mode": "planned"} for node in able if node["pod"] in pods]


def _candidates(cluster: ClusterState, shard: list[Node]) -> list[Node]:
    """A replica on another version is left out, because an older server cannot sync from a newer one."""
    if not (master := cluster.master_of(shard)):
        return []
    able = [
        node
        for node in shard
        if node["reachable"] and node["ready"] and node["master_id"] == master["id"] and node["link_up"]
        if node["gives_copies"] and node["volume"] == "bound" and not node["leaving"]
        if node["version"] == master["version"]
    ]
    return sorted(able, key=lambda node: (bool(node["cordoned"]), node["host"] == master["host"]))
