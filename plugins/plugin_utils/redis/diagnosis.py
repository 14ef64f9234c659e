"""What is wrong with a cluster, most urgent first. Planned work waits until there is nothing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from ...module_utils.findings import LATER, SOON, Finding, name_list
from ...module_utils.redis.cluster_state import Survey, acquainted, group_by_shard, owners
from ...module_utils.redis.log import AOF
from ...module_utils.redis.topology import Node, describe_slots
from .healing import is_dispensable

CONSENT = "rolecall.dev/accept-data-loss"


def troubles(survey: Survey) -> Iterator[Finding]:
    if hazard := survey.hazard():
        if survey.lost() and not survey.may_hide_data():
            yield from _loss_findings(survey)
        heals = survey.without_foreign_volumes() is not None
        held = "Scaling and restarts wait" if heals else "Nothing is changed"
        yield Finding(
            "ForeignNode", f"{hazard} {held} until a person has separated them.", True, LATER if heals else None
        )
    yield from sorted(_damage_findings(survey), key=lambda finding: not finding.stalled)
    yield from _pod_findings(survey.nodes)
    # From here on, every node has answered.
    yield from _loss_findings(survey)
    yield from _agreement_findings(survey)
    # An outdated pod with a broken sidecar or probe serves, and only the roll that waits for this can mend it.
    unready = [node for node in survey.nodes if not node["ready"] and not node["outdated"]]
    for node in unready:
        if node["sidecar"]:
            yield Finding("RolloutStuck", f"{node['pod']} {node['sidecar']}. Correct the spec.", stalled=True)
    if unready:
        yield Finding("WaitingForPods", f"Not ready yet: {pods(unready)}.", requeue_after=LATER)
    if doomed := [node for node in survey.nodes if node["volume"] == "deleted"]:
        message = (
            f"The volume claim of {pods(doomed)} was deleted. Clients are served while the data moves to another pod. "
            "Do not delete the pod until then."
        )
        yield Finding("VolumeDeleted", message, requeue_after=SOON)


def _damage_findings(survey: Survey) -> Iterator[Finding]:
    for shard in survey.shards:
        if not (damaged := [node for node in shard if survey.is_damaged(node)]):
            continue
        pod, file = damaged[0]["pod"], damaged[0]["damage"]["file"]
        problem = f"{pod} cannot start, as its {file} is damaged."
        silent = [node for node in shard if not node["reachable"] or node["loading"]]
        may_return = [node for node in silent if not (survey.is_damaged(node) or node["failing"] or node["lost"])]
        if is_dispensable(survey, shard) or owners(shard) or survey.heirs(shard) or may_return:
            message = f"{problem} It gets a new volume and a copy once another pod of its shard has the data."
            yield Finding("VolumeDamaged", message, requeue_after=SOON if len(silent) == 1 else "3s")
            continue
        repair = (
            "run `$ENGINE-check-aof --fix /data/appendonlydir/*.manifest`, which drops all that follows the damage"
            if file == AOF
            else "correct /data/nodes.conf from the CLUSTER NODES of another pod"
        )
        message = (
            f"{problem} No other pod serves {shard_name(shard)}, so its slots are down. Nothing is deleted. To repair "
            f"it, run `kubectl debug {pod} -it --copy-to=repair --same-node --profile=restricted -c server -- sh`, "
            f"save a copy of /data, {repair}, and delete both pods. Or restore a backup into a new cluster. To give "
            f"the data up, delete the volume claims and pods of {shard_name(shard)}."
        )
        yield Finding("VolumeDamaged", message, stalled=True, requeue_after="5s")


def _pod_findings(nodes: list[Node]) -> Iterator[Finding]:
    for node in nodes:
        if node["bad_setting"]:
            message = f"The server refuses to start with {node['bad_setting']}. Correct spec.config."
            yield Finding("InvalidConfig", message, stalled=True)
    failing = [node for node in nodes if node["failing"] and not node["outdated"]]
    if failing and any(node["outdated"] for node in nodes):
        message = (
            f"{failing[0]['pod']} {failing[0]['waiting']}. No other pod is restarted. Correct the spec, or put it back."
        )
        yield Finding("RolloutStuck", message, stalled=True, requeue_after=LATER)
    for shard in group_by_shard(nodes):
        if all(node["lost"] for node in shard):
            message = (
                f"Every pod of {shard_name(shard)} is on a node that is gone. Bring one back. To give their data up, "
                "delete their volume claims, and the pods with --force."
            )
            yield Finding("ShardUnreachable", message, stalled=True, requeue_after=LATER)
    if busy := [node for node in nodes if node["busy"]]:
        message = (
            f"{pods(busy)} {'is' if len(busy) == 1 else 'are'} busy: {busy[0]['busy']}. "
            "Clients wait or get errors there. The operator restarts nothing for this, and planned work waits."
        )
        yield Finding("NodeBusy", message, requeue_after="3s")
    if waiting := [node for node in nodes if node["waiting"]]:
        first = min(waiting, key=lambda node: node["waiting"] == "is starting")
        message = f"{len(nodes) - len(waiting)} of {len(nodes)} pods are running; {first['pod']} {first['waiting']}."
        # Once other pods are being healed, their progress wakes nobody.
        healing = any(node["reachable"] and not node["ready"] for node in nodes)
        yield Finding("WaitingForPods", message, requeue_after="3s" if healing else LATER)
    if refusing := [node for node in nodes if node["login_refused"]]:
        yield Finding(
            "LoginRefused",
            f"The operator's password is refused by {pods(refusing)}. Restore the cluster's system Secret, "
            "or delete those pods so that they read the present one.",
            stalled=True,
            requeue_after=LATER,
        )
    for node in nodes:
        if not node["reachable"]:
            yield Finding("NodeUnreachable", f"No answer from {node['error']}", requeue_after="3s")
    if loading := [node for node in nodes if node["loading"]]:
        yield Finding("Loading", f"Busy loading data: {pods(loading)}.", requeue_after="3s")


def _loss_findings(survey: Survey) -> Iterator[Finding]:
    if survey.can_form():
        yield Finding("Forming", "The slots have not been assigned yet.", requeue_after=SOON)
    if lost := survey.lost():
        yield Finding(
            "SlotsLost",
            f"No pod has the data of slots {describe_slots(lost)}. Restore the volumes. To go on without that data "
            f"instead, annotate this resource with {CONSENT}={survey.incident()}",
            stalled=True,
            requeue_after=LATER,  # an annotation starts no run
        )
    if survey.unserved:
        message = f"Slots {describe_slots(survey.unserved)} wait for a replica to become their master."
        yield Finding("WaitingForFailover", message, requeue_after=SOON)


def _agreement_findings(survey: Survey) -> Iterator[Finding]:
    nodes = survey.nodes
    if opened := [node for node in nodes if node["open_slots"]]:
        yield Finding("OpenSlots", f"A slot move was cut short on {pods(opened)}.", requeue_after=SOON)
    if not acquainted(nodes):
        yield Finding("Meeting", "Not all nodes know each other yet.", requeue_after=SOON)
    for shard in survey.shards:
        if not survey.is_in_order(shard):
            message = f"The pods of {shard_name(shard)} do not all follow one master among them yet."
            yield Finding("AttachingReplicas", message, requeue_after=SOON)
    if survey.outsiders:
        gone = name_list(sorted({entry["id"] for entry in survey.outsiders}))
        yield Finding("GhostNodes", f"The cluster still lists nodes that no pod is: {gone}.", requeue_after=SOON)
    truth = {node["id"]: (node["master_id"], node["slots"]) for node in nodes}
    if not all(node["state"] == "ok" and _sees(node, truth) for node in nodes):
        yield Finding("Converging", "The nodes do not all agree that the cluster is whole yet.", requeue_after=SOON)
    if behind := [node for node in nodes if node["role"] == "replica" and not node["link_up"]]:
        yield Finding("Syncing", f"Still copying from the master: {pods(behind)}.", requeue_after=SOON)


def _sees(node: Node, truth: dict[str, Any]) -> bool:
    view = [entry for entry in node["view"] if "handshake" not in entry["flags"]]
    in_touch = all(entry["connected"] and not {"fail", "fail?"} & set(entry["flags"]) for entry in view)
    return in_touch and {entry["id"]: (entry["master_id"], entry["slots"]) for entry in view} == truth


def shard_name(shard: list[Node]) -> str:
    return str(shard[0]["pod"].rpartition("-")[0])


def pods(nodes: Iterable[Node]) -> str:
    return name_list(node["pod"] for node in nodes)
