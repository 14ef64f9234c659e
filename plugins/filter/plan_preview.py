"""Describes what later runs will do if all goes well. `rolecall plan` shows these sentences."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ..module_utils.findings import name_list
from ..module_utils.kube.pods import Object
from ..module_utils.redis.topology import SLOT_COUNT, Node, slots_of, to_ranges
from ..plugin_utils.etcd.members import Member
from .redis_moves import redis_slot_moves


def redis_upcoming_steps(nodes: list[Node], spec: Object, formed: bool, outdated: Sequence[str]) -> list[str]:
    """The remaining steps for a RedisCluster. `outdated` are the pods that need a restart."""
    absent = [node["pod"] for node in nodes if not node["uid"] and not node["leaving"]]
    leaving = [node["pod"] for node in nodes if node["leaving"] and not node["gone"]]
    restarting = [pod for pod in outdated if pod not in leaving]
    moving = _slots_to_move(nodes, spec["shards"]) if formed else 0
    steps = {
        f"Start {_count(len(absent), 'pod')} and join them to the cluster: {name_list(absent)}": absent,
        f"Share the {SLOT_COUNT:,} slots among {_count(spec['shards'], 'master')}": not formed,
        f"Restart {_count(len(restarting), 'pod')}, one at a time, with a failover before each master": restarting,
        f"Move {_count(moving, 'slot')}, so that each of {_count(spec['shards'], 'shard')} has an even share": moving,
        f"Remove {_count(len(leaving), 'pod')} with their volumes: {name_list(leaving)}": leaving,
    }
    return [text for text, is_due in steps.items() if is_due]


def etcd_upcoming_steps(members: list[Member], spec: Object, versions: Sequence[str], bootstrapped: bool) -> list[str]:
    """The remaining steps for an EtcdCluster. `versions` are those that an upgrade passes through."""
    if not bootstrapped:
        return [f"Bootstrap the cluster, and grow it to {_count(spec['size'], 'voter')}"]
    listed = [member for member in members if member["listed"]]
    if not listed:
        return []  # with no leader, nothing is known of the members
    more, size = spec["size"] - len(listed), len(listed)
    steps = [f"Add a learner, and promote it once it has caught up ({size + n + 1} voters)" for n in range(more)]
    steps += [f"Remove a member and delete its volume ({_count(size - n - 1, 'voter')})" for n in range(-more)]
    outdated = min(sum(member["outdated"] for member in listed), spec["size"])
    if outdated and not versions:
        steps.append(f"Restart {_count(outdated, 'member')}, one at a time and the leader last")
    backup = "Take a backup, then upgrade" if spec["upgrade"]["backup"] else "Upgrade"
    return steps + [f"{backup} to {version}, one member at a time and the leader last" for version in versions]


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


def _count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {function.__name__: function for function in (etcd_upcoming_steps, redis_upcoming_steps)}
