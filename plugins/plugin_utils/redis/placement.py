"""Which pod of each shard becomes its master, and which slots it gets."""

from __future__ import annotations

from collections import Counter

from ...module_utils.redis.cluster_state import even_share, target
from ...module_utils.redis.topology import Node


def first_masters(shards: list[list[Node]]) -> list[Node]:
    """The input of redis_slots for a new cluster. A node that has slots, from a run that was cut short, keeps them."""
    candidates = [[node for node in shard if node["slots"]] or shard for shard in shards]
    return [
        target(master) | {"slots": [even_share(shard, len(candidates))], "epoch": shard + 1}
        for shard, master in enumerate(choose_masters(candidates))
    ]


def choose_masters(candidates: list[list[Node]]) -> list[Node]:
    """One of each shard's candidates: as even over zones as is possible, then even over hosts."""
    masters: list[Node] = []
    for _ in candidates:
        _add_master(masters, candidates)
    while _relieve_a_host(masters, candidates):
        pass
    return masters


def _add_master(masters: list[Node], candidates: list[list[Node]]) -> None:
    """Place the next shard's master so that the emptiest zone within reach gains one.

    A zone is within reach if the shard has a pod there, or if an earlier shard can move there to make room.
    """
    new = len(masters)
    moves: dict[str, list[tuple[int, Node]]] = {}
    for node in candidates[new]:
        moves.setdefault(node["zone"], [(new, node)])
    zones = list(moves)
    for zone in zones:  # Grows as the search goes on.
        for shard in (shard for shard, master in enumerate(masters) if master["zone"] == zone):
            for node in candidates[shard]:
                if node["zone"] not in moves:
                    moves[node["zone"]] = [*moves[zone], (shard, node)]
                    zones.append(node["zone"])
    load = Counter(master["zone"] for master in masters)
    masters.append({})
    for shard, node in moves[min(zones, key=lambda zone: load[zone])]:
        masters[shard] = node


def _relieve_a_host(masters: list[Node], candidates: list[list[Node]]) -> bool:
    """Move one master to a clearly emptier host, if that leaves the zones as even as they are."""
    on_host = Counter(master["host"] for master in masters)
    in_zone = Counter(master["zone"] for master in masters)
    for shard, master in enumerate(masters):
        for node in candidates[shard]:
            zones_stay_even = node["zone"] == master["zone"] or in_zone[node["zone"]] < in_zone[master["zone"]]
            if zones_stay_even and on_host[node["host"]] + 1 < on_host[master["host"]]:
                masters[shard] = node
                return True
    return False
