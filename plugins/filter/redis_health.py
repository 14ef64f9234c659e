"""The filter that turns the observed nodes and the remaining work into the status of a RedisCluster."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ..module_utils.findings import LATER, SOON, Finding, name_list
from ..module_utils.kube.pods import Object
from ..module_utils.redis.cluster_state import ClusterState, fully_meshed, slot_owners, version_key
from ..module_utils.redis.topology import ALL_SLOTS, Node, describe_slots, slots_of, summarize_slots
from ..plugin_utils.redis.diagnosis import MessageContext, diagnose, pods, shard_name

MAX_ERRORS_SHOWN = 10


def redis_health(
    nodes: list[Node],
    formed: bool,
    plan: Object,
    moves: Object,
    spec_errors: Sequence[str] = (),
    warnings: Sequence[str] = (),
    cr: Object | None = None,
    now: float = 0,
) -> Object:
    """Return the arguments of rolecall.ops.report. The Ready condition shows only the most urgent finding.

    `cr` and `now` are used only in messages, to name the namespace and the latest backup.
    """
    cluster = ClusterState(nodes, formed)
    problem = next(diagnose(cluster, MessageContext.of(cr, now) if cr else MessageContext()), None)
    finding = problem or next(_work_left(cluster, plan, moves), None)
    if spec_errors and not (problem and problem.reason in ("ForeignNode", "SlotsLost", "VolumeDamaged")):
        # Healing continues while the spec is invalid, so keep its requeue interval.
        finding = Finding("InvalidSpec", _join_errors(spec_errors), True, problem and problem.requeue_after)
    if warnings and not finding:
        finding = Finding("PartlyApplied", _join_errors(warnings), stalled=True)
    healthy = Finding("Healthy", f"{len(cluster.shards)} shards in {len(nodes)} pods serve all 16384 slots.")
    if refusal := moves["refusal"]:
        healthy = Finding("Healthy", f"{healthy.message} The slots cannot be spread evenly: {refusal['message']}")
    status = {
        "formed": cluster.formed,
        "version": ", ".join(sorted({node["version"] for node in cluster.answered})) or None,
        "readyShards": sum(_shard_is_ready(cluster, shard) for shard in cluster.shards),
        "shards": [_shard_status(shard) for shard in cluster.shards],
        "slotsToMove": None if refusal else moves["remaining"] or None,  # Backups wait while it is set.
    }
    if masters := slot_owners(cluster.nodes):
        newest = max(masters, key=version_key)
        if not cluster.unserved:  # Otherwise an unreachable master may run a newer version.
            status["dataVersion"] = f"{newest['engine']} {newest['version']}"
    return {
        "ready": finding is None,
        **(finding or healthy)._asdict(),
        "conditions": [_availability(cluster)],
        "status": status,
    }


def _join_errors(errors: Sequence[str]) -> str:
    hidden = len(errors) - MAX_ERRORS_SHOWN
    return " ".join(errors[:MAX_ERRORS_SHOWN]) + (f" And {hidden} more." if hidden > 0 else "")


def _work_left(cluster: ClusterState, plan: Object, moves: Object) -> Iterator[Finding]:
    """Yield the planned work that a healthy cluster still has to do."""
    if plan["outdated"]:
        yield Finding("RollingUpdate", f"Pods still to restart: {name_list(plan['outdated'])}.", requeue_after=SOON)
    if plan["configure"] or plan["update_acl"]:
        behind = name_list(dict.fromkeys(node["pod"] for node in plan["configure"] + plan["update_acl"]))
        yield Finding("Configuring", f"Applying new settings or credentials to {behind}.", requeue_after=SOON)
    if waiting := [node for node in cluster.nodes if node["awaits_address"]]:
        message = f"No load balancer address yet for {pods(waiting)}. Check the Events of their -external Services."
        yield Finding("WaitingForAddress", message, requeue_after=LATER)
    refusal = moves["refusal"]
    # When exactly the wanted shards own slots, the spec is met, even if the slots cannot be spread evenly.
    if refusal and any(master["leaving"] == bool(master["slots"]) for master in plan["masters"]):
        message = (
            "Resharding has stopped, and all keys are still served. Revert spec.shards, or fix the cause: "
            + refusal["message"]
        )
        yield Finding(refusal["reason"], message, stalled=True, requeue_after="30s")
    if moves["remaining"] and not refusal:
        yield Finding("Resharding", f"{moves['remaining']} slots left to move.", requeue_after="10ms")
    if leaving := [node for node in cluster.nodes if node["leaving"]]:
        yield Finding("ScalingIn", f"Pods still to remove: {pods(leaving)}.", requeue_after=SOON)
    if plan["spread"]:
        message = f"Failing over to {pods(plan['spread'])}, to spread the masters evenly over zones and nodes."
        yield Finding("SpreadingMasters", message, requeue_after=SOON)


def _availability(cluster: ClusterState) -> dict[str, str]:
    """Return the Available condition."""
    serving = [node for node in slot_owners(cluster.nodes) if node["state"] == "ok" and not node["loading"]]
    unserved = ALL_SLOTS & ~slots_of(serving)
    # A restarted master reports `ok` for a while even if it cannot reach its peers. So also check that the masters know
    # each other's current addresses.
    if not unserved and fully_meshed(serving):
        status, reason, message = "True", "Serving", "Every slot has a master that serves it."
    elif any(node["ready"] and not node["reachable"] for node in cluster.nodes):
        status, reason = "Unknown", "NodeUnreachable"
        message = "The operator cannot reach some running pods, so it cannot tell whether all slots are served."
    elif not cluster.formed:
        status, reason, message = "False", "NotFormed", "The cluster has not been formed yet."
    else:
        status, reason = "False", "SlotsDown"
        message = f"Slots {summarize_slots(unserved or ALL_SLOTS)} are not served."
    return {"type": "Available", "status": status, "reason": reason, "message": message}


def _shard_is_ready(cluster: ClusterState, shard: list[Node]) -> bool:
    return (
        all(node["reachable"] and node["ready"] for node in shard)
        and bool(slot_owners(shard))
        and cluster.follows_one_master(shard)
    )


def _shard_status(shard: list[Node]) -> Object:
    masters = slot_owners(shard)
    nodes = [
        {"role": "unknown"}
        | {key: node[key] for key in ("pod", "role", "id", "host", "zone", "address") if node.get(key)}
        for node in shard
    ]
    return {
        "name": shard_name(shard),
        "slots": describe_slots(slots_of(masters)),
        "slotCount": slots_of(masters).bit_count(),
        "nodes": nodes,
    }


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"redis_health": redis_health, "redis_name_list": name_list}
