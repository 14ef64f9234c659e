"""Reads from a RedisCluster's status each shard's master and nodes, so that the role `store` can see what changes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..module_utils.kube.pods import Object
from ..plugin_utils.topology import Topology


def redis_topology(status: Object, spec: Object) -> Topology:
    """Returns the masters and the nodes that a status shows, for the filter topology_changes.

    Args:
        status: The status of a RedisCluster.
    """
    shards = status.get("shards") or []
    return {
        "cluster": None,
        "title": "master",
        "leaders": {shard["name"]: _master(shard) for shard in shards},
        "members": {shard["name"]: {node["pod"]: node.get("id") for node in shard["nodes"]} for shard in shards},
        "healthy": bool(shards) and status.get("readyShards") == len(shards),
        "size": spec["shards"] * (spec["replicasPerShard"] + 1),
    }


def redis_failovers(replicas: list[Object], masters: list[Object]) -> list[Object]:
    """Returns the pods that a failover goes `from` and `to`, for each replica that is to be promoted.

    Args:
        replicas: The replicas, each with its `pod`.
        masters: The fact `shard_masters` of redis_view.
    """
    master_of = {master["pod"].rpartition("-")[0]: master["pod"] for master in masters}
    return [{"from": master_of.get(replica["pod"].rpartition("-")[0]), "to": replica["pod"]} for replica in replicas]


def _master(shard: Object) -> str | None:
    """A pod on a new volume is a master too, without slots, until it is attached. So two masters count as unknown."""
    masters = [node["pod"] for node in shard["nodes"] if node.get("role") == "master"]
    return masters[0] if len(masters) == 1 and shard.get("slotCount") else None


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"redis_failovers": redis_failovers, "redis_topology": redis_topology}
