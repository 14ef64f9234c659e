"""The steps toward a changed spec. Each is empty unless it is needed; the planner says when they are safe."""

from __future__ import annotations

from collections import Counter
from typing import Any

from ...module_utils.redis.cluster_state import Survey, owners, target
from ...module_utils.redis.topology import ALL_SLOTS, Node
from .placement import choose_masters


def retirements(survey: Survey) -> list[dict[str, Any]]:
    """For each shard with pods that can go now: those pods, and how many stay."""
    settled = not survey.unserved and not any(node["open_slots"] for node in survey.answered)
    staying_answered = all(node["reachable"] or node["leaving"] for node in survey.nodes)
    never_formed = staying_answered and not survey.formed and survey.unowned == ALL_SLOTS
    retired = []
    for shard in survey.shards:
        leaving = [node for node in shard if node["leaving"] and not node["gone"]]
        holds_data = any(
            node["slots"] or (node["role"] == "master" and node["has_keys"]) for node in leaving if node["reachable"]
        )
        never_stored = never_formed or all(node["volume"] == "none" and not node["scheduled"] for node in leaving)
        last_copy = any(node["volume"] == "deleted" and not node["leaving"] for node in owners(shard))
        busy = any(node["busy"] for node in leaving)
        if leaving and not (holds_data or last_copy or busy) and (never_stored or settled):
            staying = sum(not node["leaving"] for node in shard)
            retired.append({"shard": shard[0]["shard"], "stay": staying, "pods": [node["pod"] for node in leaving]})
    return retired


def handovers(survey: Survey) -> list[Node]:
    """A failover for each master that is about to go, while its shard stays."""
    return [
        _failover(staying[0])
        for shard in survey.shards
        if (head := survey.head(shard)) and head["leaving"] and (staying := [n for n in shard if not n["leaving"]])
    ]


def masters(survey: Survey) -> list[Node]:
    """The input of the slot planner: one master for each shard."""
    return [
        target(head)
        | {key: head[key] for key in ("shard", "slots", "capacity")}
        | {"leaving": all(node["leaving"] for node in shard)}
        for shard in survey.shards
        if (head := survey.head(shard))
    ]


def rolling_step(survey: Survey, outdated: list[Node]) -> dict[str, list[Node]]:
    """One pod at a time: every replica, then a failover that makes a master into one, then masters that have none."""
    if not outdated:
        return {"restart": [], "failover": []}
    node = min(outdated, key=lambda node: (node["role"] == "master", node["ready"]))
    replicas = [other for other in survey.nodes if other["master_id"] == node["id"] and other["shard"] == node["shard"]]
    if replicas and node["slots"]:
        return {"restart": [], "failover": [_failover(min(replicas, key=lambda other: other["leaving"]))]}
    return {"restart": [{"pod": node["pod"], "uid": node["uid"], "outage": bool(node["slots"])}], "failover": []}


def spreading(survey: Survey) -> list[Node]:
    """Failovers that bring the masters to an even spread over zones, and then over hosts."""
    shards = [shard for shard in survey.shards if owners(shard)]
    current = [owners(shard)[0] for shard in shards]
    options = [[*current[:index], node, *current[index + 1 :]] for index, shard in enumerate(shards) for node in shard]
    # The first of equals wins, so one failover is preferred to several, and none to one.
    best = min([current, *options, choose_masters(shards)], key=_unevenness)
    return [_failover(node) for node, master in zip(best, current, strict=True) if node is not master]


def _unevenness(chosen: list[Node]) -> tuple[int, ...]:
    return tuple(sum(count**2 for count in Counter(node[key] for node in chosen).values()) for key in ("zone", "host"))


def _failover(replica: Node) -> Node:
    return target(replica) | {"mode": "planned"}
