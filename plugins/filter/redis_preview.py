"""Describes what later runs of a RedisCluster will do if all goes well. `rolecall plan` shows these sentences."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ..module_utils.findings import name_list
from ..module_utils.kube.pods import Object
from ..module_utils.redis.topology import SLOT_COUNT, Node, slots_of, to_ranges
from ..plugin_utils.wording import counted
from .redis_moves import redis_slot_moves


def redis_upcoming_steps(nodes: list[Node], spec: Object, formed: bool, outdated: Sequence[str]) -> list[str]:
    """Returns a sentence for each step that is left until a RedisCluster matches its spec.

    Args:
        nodes: The `nodes` that the module redis_node_info returns.
        formed: Whether all slots have ever had an owner.
        outdated: The names of the pods that need a restart.
    """
    absent = [node["pod"] for node in nodes if not node["uid"] and not node["leaving"]]
    # The nodes were listed before autoscaling chose a number in this run, if it did.
    leaving = [
        node["pod"] for node in nodes if (node["leaving"] or node["shard"] >= spec["shards"]) and not node["gone"]
    ]
    unlisted = len(set(range(spec["shards"])) - {node["shard"] for node in nodes})
    restarting = [pod for pod in outdated if pod not in leaving]
    moving = _slots_to_move(nodes, spec["shards"]) if formed else 0
    steps = {
        f"Add {counted(unlisted, 'shard')} with {counted(unlisted * (spec['replicasPerShard'] + 1), 'pod')}": unlisted,
        f"Start {counted(len(absent), 'pod')} and join them to the cluster: {name_list(absent)}": absent,
        f"Share the {SLOT_COUNT:,} slots among {counted(spec['shards'], 'master')}": not formed,
        f"Restart {counted(len(restarting), 'pod')}, one at a time, with a failover before each master": restarting,
        f"Move {counted(moving, 'slot')}, so that each of {counted(spec['shards'], 'shard')} has an even share": moving,
        f"Remove {counted(len(leaving), 'pod')} with their volumes: {name_list(leaving)}": leaving,
    }
    return [text for text, is_due in steps.items() if is_due]


def _slots_to_move(nodes: list[Node], shards: int) -> int:
    """How many slots must move, according to the real planner. 0 while the owner of any slot is unreachable."""
    held = {
        shard: slots_of([node for node in nodes if node["shard"] == shard and node["reachable"]])
        for shard in {*range(shards), *(node["shard"] for node in nodes)}
    }
    if sum(bits.bit_count() for bits in held.values()) != SLOT_COUNT:
        return 0
    masters = [
        {"id": str(shard), "shard": shard, "slots": to_ranges(bits), "leaving": shard >= shards}
        for shard, bits in held.items()
    ]
    return int(redis_slot_moves(masters)["remaining"])


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"redis_upcoming_steps": redis_upcoming_steps}
