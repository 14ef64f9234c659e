"""From what the nodes say to what the resource's status says."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ..module_utils.redis_survey import Survey, acquainted, owners
from ..module_utils.redis_topology import ALL_SLOTS, Node, describe_slots, slots_of

# Pods wake the resource when they change. Gossip and replication do not, so they are polled.
SOON, LATER = "1s", "15s"


class Finding(NamedTuple):
    reason: str
    message: str
    stalled: bool = False
    requeue_after: str | None = None


def redis_health(nodes: list[Node], formed: bool, small_claims: Sequence[str] = ()) -> dict[str, Any]:
    """The arguments of rolecall.ops.report. The first finding is the one shown, so the most urgent come first."""
    survey = Survey(nodes, formed)
    finding = next(_findings(survey, small_claims), None)
    healthy = Finding("Healthy", f"{len(survey.shards)} shards on {len(nodes)} nodes serve all 16384 slots.")
    return {
        "ready": finding is None,
        **(finding or healthy)._asdict(),
        "conditions": [_availability(survey)],
        "status": {
            "formed": survey.formed,
            "version": ", ".join(sorted({node["version"] for node in survey.answered})) or None,
            "readyShards": sum(_shard_is_ready(shard) for shard in survey.shards),
            "shards": [_shard_status(shard) for shard in survey.shards],
        },
    }


def _findings(survey: Survey, small_claims: Sequence[str]) -> Iterator[Finding]:
    if hazard := survey.hazard():
        yield Finding("ForeignNode", f"{hazard} Nothing is changed until a person has separated them.", stalled=True)
    yield from _pod_findings(survey.nodes)
    # From here on, every node has answered.
    yield from _loss_findings(survey)
    yield from _agreement_findings(survey)
    if unready := [node for node in survey.nodes if not node["ready"]]:
        yield Finding("WaitingForPods", f"Not ready yet: {_pods(unready)}.", requeue_after=LATER)
    if outdated := [node for node in survey.nodes if node["outdated"]]:
        changes = " and ".join(sorted({what for node in outdated for what in node["outdated"]}))
        yield Finding(
            "RestartRequired",
            f"The new {changes} will apply to {_pods(outdated)} after a restart, which the operator does not do. "
            "Delete those pods one at a time, replicas first, or undo the change.",
            stalled=True,
        )
    if small_claims:
        yield Finding(
            "VolumeTooSmall",
            f"Smaller than spec.storage.size: {_some(small_claims)}. Expand those claims, "
            "or recreate the resource with their size.",
            stalled=True,
        )


def _pod_findings(nodes: list[Node]) -> Iterator[Finding]:
    for node in nodes:
        if node["bad_setting"]:
            message = f"The server refuses to start with {node['bad_setting']}. Correct spec.config."
            yield Finding("InvalidConfig", message, stalled=True)
    if waiting := [node for node in nodes if node["waiting"]]:
        first = min(waiting, key=lambda node: node["waiting"] == "is starting")
        message = f"{len(nodes) - len(waiting)} of {len(nodes)} pods are running; {first['pod']} {first['waiting']}."
        yield Finding("WaitingForPods", message, requeue_after=LATER)
    if refusing := [node for node in nodes if node["login_refused"]]:
        yield Finding(
            "LoginRefused",
            f"The operator's password is refused by {_pods(refusing)}. Restore the cluster's system Secret, "
            "or delete those pods so that they read the present one.",
            stalled=True,
        )
    for node in nodes:
        if not node["reachable"]:
            yield Finding("NodeUnreachable", f"No answer from {node['error']}", requeue_after="3s")
    if loading := [node for node in nodes if node["loading"]]:
        yield Finding("Loading", f"Still loading data: {_pods(loading)}.", requeue_after="3s")


def _loss_findings(survey: Survey) -> Iterator[Finding]:
    if survey.can_form():
        yield Finding("Forming", "The slots have not been assigned yet.", requeue_after=SOON)
    if survey.unowned:
        yield Finding(
            "SlotsLost",
            f"No node knows an owner for slots {describe_slots(survey.unowned)}, and this is not a new cluster. "
            "Restore the volumes, or delete the resource and its volume claims to start empty.",
            stalled=True,
        )
    followed = {node["master_id"] for node in survey.nodes}
    unserved = ALL_SLOTS & ~slots_of(survey.nodes)
    if lost := unserved & slots_of(entry for entry in survey.outsiders if entry["id"] not in followed):
        yield Finding(
            "SlotsLost",
            f"No pod has the data of slots {describe_slots(lost)}. Restore the volumes; if the resource was "
            "recreated with fewer shards or replicas, recreate it with as many as it had.",
            stalled=True,
        )
    if unserved:
        message = f"Slots {describe_slots(unserved)} wait for a replica to be elected their master."
        yield Finding("WaitingForFailover", message, requeue_after="3s")
    if idle := [shard for shard in survey.shards if not any(node["slots"] or node["master_id"] for node in shard)]:
        yield Finding(
            "ShardWithoutSlots",
            f"No slots are left for {_some(_shard_name(shard) for shard in idle)}, and the operator does not move "
            "slots. Recreate the resource with as many shards as its volumes had.",
            stalled=True,
        )


def _agreement_findings(survey: Survey) -> Iterator[Finding]:
    nodes = survey.nodes
    if opened := [node for node in nodes if node["open_slots"]]:
        message = f"Slots are being moved on {_pods(opened)}. Finish that move; the operator did not start it."
        yield Finding("OpenSlots", message, requeue_after=LATER)
    if not acquainted(nodes):
        yield Finding("Meeting", "Not all nodes know each other yet.", requeue_after=SOON)
    for shard in survey.shards:
        if not _has_one_master(shard):
            message = f"The pods of {_shard_name(shard)} do not all follow one master among them yet."
            yield Finding("AttachingReplicas", message, requeue_after="3s")
    if survey.outsiders:
        gone = _some(sorted({entry["id"] for entry in survey.outsiders}))
        message = f"The cluster still lists nodes that no pod is: {gone}. Send CLUSTER FORGET for each to every node."
        yield Finding("GhostNodes", message, stalled=True)
    truth = {node["id"]: (node["master_id"], node["slots"]) for node in nodes}
    if not all(node["state"] == "ok" and _sees(node, truth) for node in nodes):
        yield Finding("Converging", "The nodes do not all agree that the cluster is whole yet.", requeue_after=SOON)
    if behind := [node for node in nodes if node["role"] == "replica" and not node["link_up"]]:
        yield Finding("Syncing", f"Still copying from the master: {_pods(behind)}.", requeue_after="3s")


def _sees(node: Node, truth: dict[str, Any]) -> bool:
    view = [entry for entry in node["view"] if "handshake" not in entry["flags"]]
    in_touch = all(entry["connected"] and not {"fail", "fail?"} & set(entry["flags"]) for entry in view)
    return in_touch and {entry["id"]: (entry["master_id"], entry["slots"]) for entry in view} == truth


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


def _has_one_master(shard: list[Node]) -> bool:
    masters = owners(shard)
    return len(masters) == 1 and all(node is masters[0] or node["master_id"] == masters[0]["id"] for node in shard)


def _shard_is_ready(shard: list[Node]) -> bool:
    return all(node["reachable"] and node["ready"] for node in shard) and _has_one_master(shard)


def _shard_status(shard: list[Node]) -> dict[str, Any]:
    masters = owners(shard)
    nodes = [
        {"pod": node["pod"], "role": node.get("role", "unknown"), "id": node.get("id"), "host": node["host"]}
        for node in shard
    ]
    return {
        "name": _shard_name(shard),
        "slots": describe_slots(slots_of(masters)),
        "slotCount": slots_of(masters).bit_count(),
        "nodes": [{key: value for key, value in node.items() if value} for node in nodes],
    }


def _shard_name(shard: list[Node]) -> str:
    return str(shard[0]["pod"].rpartition("-")[0])


def _pods(nodes: list[Node]) -> str:
    return _some(node["pod"] for node in nodes)


def _some(names: Iterable[str], limit: int = 6) -> str:
    listed = list(names)
    return ", ".join(listed[:limit]) + (f" and {len(listed) - limit} more" if len(listed) > limit else "")


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"redis_health": redis_health}
