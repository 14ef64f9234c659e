"""Chooses the master of each shard, and the slots that it gets in a new cluster."""

from __future__ import annotations

from collections import Counter

from ...module_utils.redis.cluster_state import even_share, node_ref
from ...module_utils.redis.topology import Node


def first_masters(shards: list[list[Node]]) -> list[Node]:
    """Return the input of redis_slots for a new cluster. A node that got slots in an interrupted run keeps them."""
    candidates = [[node for node in shard if node["slots"]] or shard for shard in shards]
    return [
        node_ref(master) | {"slots": [even_share(shard, len(candidates))], "epoch": shard + 1}
        for shard, master in enumerate(choose_masters(candidates))
    ]


def choose_masters(candidates: list[list[Node]]) -> list[Node]:
    """Choose one of each shard's candidates, spread as evenly as possible over zones, then over Kubernetes nodes."""
    masters: list[Node] = []
    for _ in candidates:
        _add_master(masters, candidates)
    while _move_off_crowded_host(masters, candidates):
        pass
    return masters


def _add_master(masters: list[Node], candidates: list[list[Node]]) -> None:
    """Add the next shard's master, in the possible zone that has the fewest masters.

    A zone is possible if the shard has a pod there, or if an earlier shard's master can move there to make room.
    """
    new = len(masters)
    moves: dict[str, list[tuple[int, Node]]] = {}
    for node in candidates[new]:
        moves.setdefault(node["zone"], [(new, node)])
    zones = list(moves)
    for zone in zones:  # A breadth-first search: the list grows during the loop.
        for shard in (shard for shard, master in enumerate(masters) if master["zone"] == zone):
            for node in candidates[shard]:
                if node["zone"] not in moves:
                    moves[node["zone"]] = [*moves[zone], (shard, node)]
                    zones.append(node["zone"])
    load = Counter(master["zone"] for master in masters)
    masters.append({})
    for shard, node in moves[min(zones, key=lambda zone: load[zone])]:
        masters[shard] = node


def _move_off_crowded_host(masters: list[Node], candidates: list[list[Node]]) -> bool:
    """Move one master to a node with at least two fewer masters, if zones stay as even. Return whether one moved."""
    on_host = Counter(master["host"] for master in masters)
    in_zone = Counter(master["zone"] for master in masters)
    for shard, master in enumerate(masters):
        for node in candidates[shard]:
            zones_stay_even = node["zone"] == master["zone"] or in_zone[node["zone"]] < in_zone[master["zone"]]
            if zones_stay_even and on_host[node["host"]] + 1 < on_host[master["host"]]:
                masters[shard] = node
                return True
    return False
