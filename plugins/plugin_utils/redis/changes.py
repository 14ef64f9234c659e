"""Finds where a cluster differs from its spec. The role's tasks/main.yml decides when it is safe to change that."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from typing import Any

from ...module_utils.redis.cluster_state import ClusterState, node_ref, slot_owners
from ...module_utils.redis.slot_plan import even_moves
from ...module_utils.redis.topology import ALL_SLOTS, SLOT_COUNT, Node, slots_of
from .placement import choose_masters


def pod_removals(cluster: ClusterState) -> list[dict[str, Any]]:
    """Return, for each shard, the unwanted pods that can be removed now and the number of pods that stay."""
    settled = not cluster.unserved and not any(node["open_slots"] for node in cluster.answered)
    staying_answered = all(node["reachable"] or node["leaving"] for node in cluster.nodes)
    never_formed = staying_answered and not cluster.formed and cluster.unowned == ALL_SLOTS
    removals = []
    for shard in cluster.shards:
        leaving = [node for node in shard if node["leaving"] and not node["gone"]]
        holds_data = any(
            node["slots"] or (node["role"] == "master" and node["has_keys"]) for node in leaving if node["reachable"]
        )
        # If the record of `formed` was lost, a silent pod that has been ready may have the only copy of its data.
        may_have_served = any(node["has_been_ready"] and not node["reachable"] for node in leaving)
        never_started = all(node["volume"] == "none" and not node["scheduled"] for node in leaving)
        never_stored = never_started or (never_formed and not may_have_served)
        last_copy = any(node["volume"] == "deleted" and not node["leaving"] for node in slot_owners(shard))
        busy = any(node["busy"] for node in leaving)
        if leaving and not (holds_data or last_copy or busy) and (never_stored or settled):
            staying = sum(not node["leaving"] for node in shard)
            removals.append({"shard": shard[0]["shard"], "stay": staying, "pods": [node["pod"] for node in leaving]})
    return removals


def scale_in_failovers(cluster: ClusterState) -> list[Node]:
    """Return a failover for each master whose pod is to be removed while its shard stays."""
    return [
        _failover(staying[0])
        for shard in cluster.shards
        if (master := cluster.master_of(shard))
        and master["leaving"]
        and (staying := [n for n in shard if n["reachable"] and not n["leaving"]])
    ]


def masters(cluster: ClusterState) -> list[Node]:
    """Return the input of the slot planner: one master for each shard."""
    return [
        node_ref(master)
        | {key: master[key] for key in ("shard", "slots", "capacity")}
        | {"leaving": all(node["leaving"] for node in shard)}
        for shard in cluster.shards
        if (master := cluster.master_of(shard))
    ]


def slots_to_move(cluster: ClusterState) -> int:
    """Return how many slots must move to give the wanted shards even shares. 0 unless each slot has one known owner."""
    found = masters(cluster)
    owned_once = not cluster.unserved and sum(slots_of([master]).bit_count() for master in found) == SLOT_COUNT
    if not owned_once or len(found) < len(cluster.shards) or all(master["leaving"] for master in found):
        return 0
    return slots_of(even_moves(found)).bit_count()


def has_wrong_slot_owners(shard_masters: list[Node]) -> bool:
    """Return whether a leaving shard has slots, or a wanted one has none. If not, uneven shares still meet the spec."""
    return any(master["leaving"] == bool(master["slots"]) for master in shard_masters)


def rolling_step(cluster: ClusterState, outdated: list[Node]) -> dict[str, list[Node]]:
    """Return the next step of a rollout, which restarts one pod at a time.

    Replicas go first. A master then fails over and restarts as a replica. A master without one restarts as it is.
    A pod that is not ready goes before all ready ones, because the disruption budget lets none of those be evicted.
    """
    if not (reachable := [node for node in outdated if node["reachable"]]):
        return {"restart": [], "failover": []}
    node = min(reachable, key=lambda node: (node["ready"], node["role"] == "master"))
    replicas = [
        other for other in cluster.answered if other["master_id"] == node["id"] and other["shard"] == node["shard"]
    ]
    if replicas and node["slots"]:
        best = min(replicas, key=lambda other: (other["leaving"], bool(other["cordoned"])))
        return {"restart": [], "failover": [_failover(best)]}
    restart = {"pod": node["pod"], "uid": node["uid"], "role": node["role"], "outage": bool(node["slots"])}
    return {"restart": [restart], "failover": []}


def rebalancing_failovers(cluster: ClusterState, keep: Collection[str] = ()) -> list[Node]:
    """Return the failovers that spread the masters evenly over zones, and then over nodes. Those in `keep` stay."""
    shards = [_possible_masters(shard, keep) for shard in cluster.shards if slot_owners(shard)]
    current = [slot_owners(shard)[0] for shard in shards]
    options = [[*current[:index], node, *current[index + 1 :]] for index, shard in enumerate(shards) for node in shard]
    # min() returns the first of equal options, so it prefers no failover to one, and one to several.
    best = min([current, *options, choose_masters(shards)], key=_unevenness)
    return [_failover(node) for node, master in zip(best, current, strict=True) if node is not master]


def _possible_masters(shard: list[Node], keep: Collection[str]) -> list[Node]:
    """Leave out a replica on a cordoned node, or leaving a shard which stays. It would soon have to fail over again."""
    if kept := [master for master in slot_owners(shard) if master["pod"] in keep]:
        return kept
    stays = not all(node["leaving"] for node in shard)
    return [
        node
        for node in shard
        if node["reachable"] and (node["slots"] or not (node["cordoned"] or (stays and node["leaving"])))
    ]


def _unevenness(chosen: list[Node]) -> tuple[int, ...]:
    return tuple(sum(count**2 for count in Counter(node[key] for node in chosen).values()) for key in ("zone", "host"))


def _failover(replica: Node) -> Node:
    return node_ref(replica) | {"mode": "planned"}
