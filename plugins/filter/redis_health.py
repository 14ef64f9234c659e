"""Turns the observed nodes and the steps taken into the status and conditions of a RedisCluster."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from ..module_utils.findings import AT_ONCE, LATER, SOON, STEP_SKIPPED, Finding, name_list
from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..module_utils.redis.cluster_state import ClusterState, fully_meshed, slot_owners, version_key
from ..module_utils.redis.topology import ALL_SLOTS, Node, describe_slots, slots_of, summarize_slots
from ..plugin_utils import cordons
from ..plugin_utils.messages import MessageContext
from ..plugin_utils.progress import has_acted, join_errors, skipped, with_retries
from ..plugin_utils.redis.changes import has_wrong_slot_owners
from ..plugin_utils.redis.diagnosis import diagnose, pods, replica_advice, shard_name
from ..plugin_utils.redis.draining import pinned_only_copies
from ..plugin_utils.redis.progress import NOT_RESTORED, is_configuring, restore_finding, restore_status


def redis_health(nodes: list[Node], redis: Object, cr: Object, inputs: Object) -> Object:
    """Return the input of the filter store_report. Of all findings, only the most urgent one is shown.

    Args:
        nodes: The result of the module redis_node_info.
        redis: The result of the filter redis_view for those nodes.
        inputs: The store's `record`, the `problems` and `warnings` of the spec, the `steps` taken, the `failures` of
            healing steps, the state of the `restore_job` if this run has looked at it, the labels of the pods as
            `selector`, `now`, and for a dry run the steps that are `ahead`.
    """
    redis, inputs = plain(redis), plain(inputs)
    cluster = ClusterState(nodes, inputs["record"].get("formed", False))
    steps = inputs["steps"]
    context = MessageContext.of(cr, inputs["now"], "redisbackups")
    problem = next(diagnose(cluster, context), None)
    if problem and _has_skipped_healing(redis, problem, steps):
        problem = skipped(problem)
    pinned = pinned_only_copies(cluster)
    advice = _only_copy_advice(pinned, context) if pinned else ""
    finding = problem or _restart_on_cordoned_node(redis, pinned, steps) or next(_work_left(redis, steps), None)
    is_resharding = _may_reshard(redis) and not (finding and finding.reason == STEP_SKIPPED)
    if inputs["problems"] and not (problem and problem.reason in ("ForeignNode", "SlotsLost", "VolumeDamaged")):
        # Healing continues while the spec is invalid, so keep its requeue interval.
        finding = Finding("InvalidSpec", join_errors(inputs["problems"]), True, problem and problem.requeue_after)
    finding = restore_finding(redis, inputs) or finding
    if inputs["warnings"] and not finding:
        finding = Finding("PartlyApplied", join_errors(inputs["warnings"]), stalled=True)
    healthy = Finding("Healthy", f"{len(cluster.shards)} shards in {len(nodes)} pods serve all 16384 slots.")
    if refusal := redis["reshard_refusal"]:
        message = f"{healthy.message} The slots cannot be spread evenly: {refusal['message']}"
        healthy = Finding("Healthy", message, requeue_after="1m")  # the cause is in the data, which no check sees
    shown = with_retries(finding or healthy, steps, inputs["failures"])
    shown = shown._replace(message=f"{shown.message} {advice}".strip())
    status = _status(cluster) | _scale_status(cluster, cr, inputs["selector"]) | restore_status(redis, inputs)
    status["slotsToMove"] = (is_resharding and redis["slots_to_move"]) or None  # Backups wait while it is set.
    is_closed = redis["restore"] in ("loading", "loaded")
    closed = {"type": "Available", "status": "False", "reason": "Restoring", "message": NOT_RESTORED}
    has_autoscaled = any(step["name"] == "autoscale" for step in steps)  # That step has written the record itself.
    could_roll = redis["healthy"] and redis["spec_valid"] and redis["outdated_pods"]
    is_busy = has_acted(steps) or is_configuring(redis, steps)  # These need their shorter requeue interval.
    return {
        "ready": shown.reason == healthy.reason,
        **shown._asdict(),
        "conditions": [
            closed if is_closed else availability(cluster),
            cordons.condition({node["pod"]: node["cordoned"] for node in cluster.nodes}, advice),
        ],
        "status": status,
        "record": {} if has_autoscaled else {"autoscaling": redis["autoscaling"]["record"]},
        "ahead": inputs["ahead"],
        "rollout": {
            "waits": bool(could_roll and not redis["may_restart"] and not is_busy),
            "outdated": bool(redis["outdated_pods"]),
            "restarting": not all(node["ready"] for node in cluster.nodes),
        },
    }


def _only_copy_advice(pinned: list[Node], context: MessageContext) -> str:
    return (
        f"{pods(pinned)} cannot be evicted or restarted: the only copy of the data is on a cordoned node. "
        + replica_advice(context)
    )


def _restart_on_cordoned_node(redis: Object, pinned: list[Node], steps: list[Object]) -> Finding | None:
    """Return a finding if the only pods left to restart are those that would not start again."""
    outdated = redis["outdated_pods"]
    if not outdated or has_acted(steps) or set(outdated) - {node["pod"] for node in pinned}:
        return None
    nodes = " ".join(sorted({node["cordoned"] for node in pinned if node["pod"] in outdated}))
    message = f"The restart of {name_list(outdated)} waits for `kubectl uncordon {nodes}`."
    return Finding(cordons.NEEDS_PERSON, message, stalled=True, requeue_after=LATER)


def _has_skipped_healing(redis: Object, problem: Finding, steps: list[Object]) -> bool:
    if problem.reason == "Syncing" and redis["nodes_with_old_users"] and not steps:
        return True  # A master that started empty refuses its replicas until its users are updated.
    is_due = redis["needs_healing"] or redis["first_masters"] or (redis["movable_pods"] and not redis["mixed"])
    return bool(is_due) and not has_acted(steps)


def _may_reshard(redis: Object) -> bool:
    waits = redis["outdated_pods"] or redis["pods_without_address"] or redis["reshard_refusal"]
    return bool(redis["healthy"] and redis["spec_valid"] and not waits)


def _work_left(redis: Object, steps: list[Object]) -> Iterator[Finding]:
    """Yield what a cluster with no problem still lacks to match its spec."""
    refusal = redis["reshard_refusal"]
    steps = [step for step in steps if not (refusal and step["name"] == "move_slots")]

    def due(reason: str, message: str, *, goes_on: bool = False, requeue_after: str = SOON) -> Finding:
        finding = Finding(reason, message, requeue_after=requeue_after)
        return finding if goes_on or has_acted(steps) else skipped(finding)

    if chosen := next((step for step in steps if step["name"] == "autoscale"), None):
        yield Finding(chosen["reason"], chosen["message"], requeue_after=AT_ONCE)
    if outdated := redis["outdated_pods"]:
        goes_on = not redis["may_restart"] or is_configuring(redis, steps)
        yield due("RollingUpdate", f"Pods still to restart: {name_list(outdated)}.", goes_on=goes_on)
    if old := redis["nodes_with_old_settings"] + redis["nodes_with_old_users"]:
        behind = dict.fromkeys(node["pod"] for node in old)
        message = f"Pods that still lack new settings or credentials: {name_list(behind)}."
        yield due("Configuring", message, goes_on=bool(steps))
    if waiting := name_list(redis["pods_without_address"]):
        message = f"No load balancer address yet for {waiting}. Check the Events of their -external Services."
        yield Finding("WaitingForAddress", message, requeue_after=LATER)
    if refusal and has_wrong_slot_owners(redis["shard_masters"]):
        undo = "Change the bounds in spec.autoscaling" if redis["autoscaling"]["record"] else "Revert spec.shards"
        message = (
            f"Resharding has stopped, and all keys are still served. {undo}, or fix the cause: {refusal['message']}"
        )
        yield Finding(refusal["reason"], message, stalled=True, requeue_after="30s")
    if redis["slots_to_move"] and not refusal:
        yield due("Resharding", f"{redis['slots_to_move']} slots left to move.", requeue_after=AT_ONCE)
    if redis["leaving_pods"]:
        yield due("ScalingIn", f"Pods still to remove: {name_list(redis['leaving_pods'])}.")
    if better := pods(redis["better_placed_replicas"]):
        message = f"The masters are uneven over zones or nodes. Still to promote: {better}."
        yield due("SpreadingMasters", message, goes_on=redis["has_unreported_failover"])


def _status(cluster: ClusterState) -> Object:
    status = {
        "formed": cluster.formed,
        "version": ", ".join(sorted({node["version"] for node in cluster.answered})) or None,
        "readyShards": sum(_shard_is_ready(cluster, shard) for shard in cluster.shards),
        "shards": [_shard_status(shard) for shard in cluster.shards],
    }
    if (masters := slot_owners(cluster.nodes)) and not cluster.unserved:  # An unreachable master may be newer.
        newest = max(masters, key=version_key)
        status["dataVersion"] = f"{newest['engine']} {newest['version']}"
    return status


def _scale_status(cluster: ClusterState, cr: Object, labels: Object) -> Object:
    """Return what the scale subresource shows.

    A HorizontalPodAutoscaler multiplies the number of selected pods by their load, and takes that for a number of
    shards. So the selector has one pod of each shard: its master, which has the clients' load.
    """
    one_each = ",".join((cluster.master_of(shard) or shard[0])["pod"] for shard in cluster.shards)
    terms = [
        *(f"{key}={value}" for key, value in labels.items()),
        f"statefulset.kubernetes.io/pod-name in ({one_each})",
    ]
    return {"desiredShards": cr["spec"]["shards"], "currentShards": len(cluster.shards), "selector": ",".join(terms)}


def availability(cluster: ClusterState) -> dict[str, str]:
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
