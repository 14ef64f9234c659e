"""From what the nodes say, and what is left to do, to what the resource's status says."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ..module_utils.findings import LATER, SOON, Finding, name_list
from ..module_utils.kube.pods import Object
from ..module_utils.redis.cluster_state import Survey, acquainted, owners, release
from ..module_utils.redis.topology import ALL_SLOTS, Node, describe_slots, slots_of
from ..plugin_utils.redis.diagnosis import pods, shard_name, troubles


def redis_health(
    nodes: list[Node],
    formed: bool,
    plan: Object,
    moves: Object,
    problems: Sequence[str] = (),
    warnings: Sequence[str] = (),
) -> Object:
    """The arguments of rolecall.ops.report. The first finding is the one shown, so the most urgent come first."""
    survey = Survey(nodes, formed)
    trouble = next(troubles(survey), None)
    finding = trouble or next(_work_left(survey, plan, moves), None)
    if problems and not (trouble and trouble.reason in ("ForeignNode", "SlotsLost", "VolumeDamaged")):
        # Healing goes on under a spec that is refused, so its timer stays.
        finding = Finding("InvalidSpec", " ".join(problems), True, trouble and trouble.requeue_after)
    if warnings and not finding:
        finding = Finding("PartlyApplied", " ".join(warnings), stalled=True)
    healthy = Finding("Healthy", f"{len(survey.shards)} shards on {len(nodes)} nodes serve all 16384 slots.")
    if refusal := moves["refusal"]:
        healthy = Finding("Healthy", f"{healthy.message} Their shares stay uneven: {refusal['message']}")
    status = {
        "formed": survey.formed,
        "version": ", ".join(sorted({node["version"] for node in survey.answered})) or None,
        "readyShards": sum(_shard_is_ready(survey, shard) for shard in survey.shards),
        "shards": [_shard_status(shard) for shard in survey.shards],
        "slotsToMove": None if refusal else moves["remaining"] or None,  # Backups wait while it is set.
    }
    if masters := owners(survey.nodes):
        newest = max(masters, key=release)
        if not survey.unserved:  # a master that did not answer may be newer still
            status["dataVersion"] = f"{newest['engine']} {newest['version']}"
    return {
        "ready": finding is None,
        **(finding or healthy)._asdict(),
        "conditions": [_availability(survey)],
        "status": status,
    }


def _work_left(survey: Survey, plan: Object, moves: Object) -> Iterator[Finding]:
    if plan["outdated"]:
        yield Finding("RollingUpdate", f"Still to restart: {name_list(plan['outdated'])}.", requeue_after=SOON)
    if plan["configure"] or plan["grant"]:
        behind = name_list(dict.fromkeys(node["pod"] for node in plan["configure"] + plan["grant"]))
        yield Finding("Configuring", f"New settings or credentials are still to reach {behind}.", requeue_after=SOON)
    if waiting := [node for node in survey.nodes if node["unaddressed"]]:
        yield Finding("WaitingForAddress", f"No load balancer address yet for {pods(waiting)}.", requeue_after=LATER)
    refusal = moves["refusal"]
    # Once exactly the wanted shards have slots, the spec is met even if their shares cannot be evened out.
    if refusal and any(master["leaving"] == bool(master["slots"]) for master in plan["masters"]):
        message = (
            f"The change of spec.shards has stopped, and can be put back. All keys are served. {refusal['message']}"
        )
        yield Finding(refusal["reason"], message, stalled=True, requeue_after="30s")
    if moves["remaining"] and not refusal:
        yield Finding("Resharding", f"{moves['remaining']} slots left to move.", requeue_after="10ms")
    if leaving := [node for node in survey.nodes if node["leaving"]]:
        yield Finding("ScalingIn", f"Still to remove: {pods(leaving)}.", requeue_after=SOON)
    if plan["spread"]:
        yield Finding(
            "SpreadingMasters", f"To become masters, for an even spread: {pods(plan['spread'])}.", requeue_after=SOON
        )


def _availability(survey: Survey) -> dict[str, str]:
    serving = [node for node in owners(survey.nodes) if node["state"] == "ok" and not node["loading"]]
    unserved = ALL_SLOTS & ~slots_of(serving)
    # A master that restarts among unreachable peers says `ok` for a while, hence the check of addresses.
    if not unserved and acquainted(serving):
        status, reason, message = "True", "Serving", "Every slot has a master that serves it."
    elif any(node["ready"] and not node["reachable"] for node in survey.nodes):
        status, reason, message = "Unknown", "NodeUnreachable", "The operator cannot ask every running node."
    elif not survey.formed:
        status, reason, message = "False", "NotFormed", "The cluster has not been formed yet."
    else:
        status, reason, message = "False", "SlotsDown", f"Slots {describe_slots(unserved or ALL_SLOTS)} are not served."
    return {"type": "Available", "status": status, "reason": reason, "message": message}


def _shard_is_ready(survey: Survey, shard: list[Node]) -> bool:
    return (
        all(node["reachable"] and node["ready"] for node in shard) and bool(owners(shard)) and survey.is_in_order(shard)
    )


def _shard_status(shard: list[Node]) -> Object:
    masters = owners(shard)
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
        return {"redis_health": redis_health}
