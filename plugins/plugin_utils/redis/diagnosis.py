"""Finds what is wrong with a cluster, and words it for the Ready condition. Planned work waits until nothing is."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from ...module_utils.findings import LATER, SOON, Finding, name_list
from ...module_utils.redis.cluster_state import ClusterState, fully_meshed, group_by_shard, slot_owners
from ...module_utils.redis.log import AOF
from ...module_utils.redis.topology import Node, summarize_slots
from .. import cordons
from ..messages import CONSENT_ANNOTATION, MessageContext
from .draining import is_served_without_silent_pods
from .healing import can_discard_silent_pods

CLIENT_IMPACT = "Clients get errors for these slots, and by default for all others too (CLUSTERDOWN)."


def diagnose(cluster: ClusterState, context: MessageContext) -> Iterator[Finding]:
    """Yield the cluster's problems, most urgent first. Take only the first: later checks assume earlier ones passed."""
    if warning := cluster.mixed_clusters_warning():
        if cluster.lost_slots() and not cluster.may_hide_data():
            yield from _loss_findings(cluster, context)
        heals = cluster.without_foreign_volumes() is not None
        held = "Scaling and restarts wait" if heals else "Nothing is healed or changed"
        message = (
            f"{warning} {held} until you remove the foreign node or volume. First make sure which one is foreign, and "
            "that it holds no data that you need."
        )
        yield Finding("ForeignNode", message, stalled=True, requeue_after=LATER if heals else None)
    yield from sorted(_damage_findings(cluster, context), key=lambda finding: not finding.stalled)
    yield from sorted(_drain_findings(cluster, context), key=lambda finding: not finding.stalled)
    yield from pod_findings(cluster.nodes, context)
    # From here on, every node has answered.
    yield from _loss_findings(cluster, context)
    yield from _agreement_findings(cluster)
    yield from readiness_findings(cluster.nodes)


def readiness_findings(nodes: list[Node]) -> Iterator[Finding]:
    """Yield what is left to say about pods whose servers all answer and agree."""
    # Skip outdated pods. One with a broken sidecar or probe still serves, and only the rollout can fix it,
    # which would wait for this finding to clear.
    unready = [node for node in nodes if not node["ready"] and not node["outdated"]]
    for node in unready:
        if node["sidecar"]:
            message = (
                f"{node['pod']} {node['sidecar']}. Correct spec.monitoring or spec.podTemplate, or undo your last "
                "change to the spec."
            )
            yield Finding("RolloutStuck", message, stalled=True)
    if unready:
        yield Finding("WaitingForPods", f"Pods not ready yet: {pods(unready)}.", requeue_after=LATER)
    if pvc_deleted := [node for node in nodes if node["volume"] == "deleted"]:
        message = (
            f"The PVC of {pods(pvc_deleted)} was deleted. Clients are still served. Do not delete "
            f"{pods(pvc_deleted)} yourself: the only copy of some data may be there. The operator replaces such a pod "
            "once another pod has its data."
        )
        yield Finding("VolumeDeleted", message, requeue_after=SOON)


def _damage_findings(cluster: ClusterState, context: MessageContext) -> Iterator[Finding]:
    for shard in cluster.shards:
        if not (damaged := [node for node in shard if cluster.is_damaged(node)]):
            continue
        pod, file = damaged[0]["pod"], damaged[0]["damage"]["file"]
        problem = f"{pod} cannot start, because its {file} is damaged."
        silent = [node for node in shard if not node["reachable"] or node["loading"]]
        may_return = [node for node in silent if not (cluster.is_damaged(node) or node["failing"] or node["lost"])]
        if (
            can_discard_silent_pods(cluster, shard)
            or slot_owners(shard)
            or cluster.failover_candidates(shard)
            or may_return
        ):
            message = f"{problem} It gets a new volume and resyncs once another pod of its shard serves the data."
            yield Finding("VolumeDamaged", message, requeue_after=SOON if len(silent) == 1 else "3s")
            continue
        repair = (
            "Run `$ENGINE-check-aof --fix /data/appendonlydir/*.manifest` (this drops all writes after the damage)"
            if file == AOF
            else "Correct /data/nodes.conf from the CLUSTER NODES of another pod"
        )
        message = (
            f"{problem} No other pod serves {shard_name(shard)}, so its slots are down. {CLIENT_IMPACT} Nothing has "
            f"been deleted. To repair it: 1. Run `kubectl debug {pod} -n {context.namespace} -it --copy-to=repair "
            f"--same-node --profile=restricted -c server -- sh`. 2. Copy /data to a safe place. 3. {repair}. 4. Run "
            f"`kubectl delete pod repair {pod} -n {context.namespace}`. If you cannot repair it, restore a backup with "
            f"a RedisRestore. {context.backup} As a last resort, discard "
            f"the data by deleting the PVCs and pods of {shard_name(shard)}."
        )
        yield Finding("VolumeDamaged", message, stalled=True, requeue_after="5s")


def _drain_findings(cluster: ClusterState, context: MessageContext) -> Iterator[Finding]:
    for shard in cluster.shards:
        may_take_over = slot_owners(shard) or cluster.failover_candidates(shard)
        is_starting = any(node["loading"] if node["reachable"] else node["scheduled"] for node in shard)
        for node in (node for node in shard if node["stranded"]):
            problem = cordons.describe(node["pod"], node)
            if not (may_take_over or is_starting or is_served_without_silent_pods(cluster, shard)):
                impact = (
                    f"No other pod serves {shard_name(shard)}, so that volume may have its only copy. {CLIENT_IMPACT}"
                )
                message = (
                    f"{problem}. {impact if cluster.formed else 'The cluster cannot form without it.'} Nothing has "
                    f"been deleted. Do not remove the node. Run `kubectl uncordon {node['cordoned']}`, and drain it "
                    "again once the cluster is Ready."
                )
                advice = f" {replica_advice(context)}" if len(shard) == 1 and cluster.formed else ""
                yield Finding(cordons.NEEDS_PERSON, message + advice, stalled=True, requeue_after=LATER)
            elif node["obstacle"]:
                yield cordons.nowhere_to_go(node["pod"], node)
            elif not any(other["failing"] or other["lost"] for other in shard):
                served = is_served_without_silent_pods(cluster, shard)
                when = "" if served else " once a master is seen to serve its shard"
                message = f"{problem}. It gets a new volume on another node{when}."
                yield Finding(cordons.MOVING, message, requeue_after=SOON)


def replica_advice(context: MessageContext) -> str:
    patch = '{"spec":{"replicasPerShard":1}}'
    return (
        f"A drain can move only a shard that has a replica. Add one with `kubectl patch rediscluster/{context.name} "
        f"-n {context.namespace} --type=merge -p '{patch}'`, and set it back after the drain."
    )


def pod_findings(nodes: list[Node], context: MessageContext) -> Iterator[Finding]:
    """Yield why some server does not run, or does not answer."""
    for node in nodes:
        if node["bad_setting"]:
            message = f"The server refuses to start with {node['bad_setting']}. Correct spec.config."
            yield Finding("InvalidConfig", message, stalled=True)
    failing = [node for node in nodes if node["failing"] and not node["outdated"]]
    if failing and any(node["outdated"] for node in nodes):
        message = (
            f"{failing[0]['pod']} {failing[0]['waiting']}. No other pod is restarted. Correct the spec, or undo your "
            "last change to it."
        )
        yield Finding("RolloutStuck", message, stalled=True, requeue_after=LATER)
    for shard in group_by_shard(nodes):
        if all(node["lost"] for node in shard):
            message = (
                f"Every pod of {shard_name(shard)} is on a lost Kubernetes node, so its slots are down. "
                f"{CLIENT_IMPACT} Bring one of those nodes back, or restore a backup with a RedisRestore. "
                f"{context.backup} As a last resort, discard the shard's data: delete its PVCs, and its pods with "
                "--force."
            )
            yield Finding("ShardUnreachable", message, stalled=True, requeue_after=LATER)
    if busy := [node for node in nodes if node["busy"]]:
        message = (
            f"{pods(busy)} {'is' if len(busy) == 1 else 'are'} busy: {busy[0]['busy']}. "
            "Clients of a busy server wait or get errors. The operator does not restart it, and scaling and rollouts "
            "wait. Stop the cause, for example a long script with SCRIPT KILL."
        )
        yield Finding("NodeBusy", message, requeue_after="3s")
    if waiting := [node for node in nodes if node["waiting"]]:
        first = min(waiting, key=lambda node: node["waiting"] == "is starting")
        message = f"{len(nodes) - len(waiting)} of {len(nodes)} pods are running; {first['pod']} {first['waiting']}."
        # Poll faster while other pods are being healed, because their progress triggers no reconcile.
        healing = any(node["reachable"] and not node["ready"] for node in nodes)
        yield Finding("WaitingForPods", message, requeue_after="3s" if healing else LATER)
    if refusing := [node for node in nodes if node["login_refused"]]:
        yield Finding(
            "LoginRefused",
            f"The operator's password is refused by {pods(refusing)}, so it cannot manage them. If Secret "
            f"{context.name}-redis-system was changed, restore its earlier content. If you cannot, delete those pods, "
            "so that they restart with its current passwords.",
            stalled=True,
            requeue_after=LATER,
        )
    for node in nodes:
        if not node["reachable"]:
            message = (
                f"The operator gets no answer from {str(node['error']).rstrip('.')}. Clients may still be served. "
                "Scaling and restarts wait. If this lasts, check the pod's log, and that NetworkPolicies let the "
                "operator reach it."
            )
            yield Finding("NodeUnreachable", message, requeue_after="3s")
    if loading := [node for node in nodes if node["loading"]]:
        yield Finding("Loading", f"Still loading data: {pods(loading)}.", requeue_after="3s")


def _loss_findings(cluster: ClusterState, context: MessageContext) -> Iterator[Finding]:
    if cluster.can_form():
        yield Finding("Forming", "The slots have not been assigned yet.", requeue_after=SOON)
    if lost := cluster.lost_slots():
        ownerless = name_list(shard_name(shard) for shard in cluster.shards if not slot_owners(shard))
        where = f" Shards left without slots: {ownerless}." if ownerless else ""
        message = (
            f"No pod has the data of slots {summarize_slots(lost)}.{where} {CLIENT_IMPACT} If you can, restore the "
            "lost PVCs, with their names and labels. Or restore a backup with a RedisRestore. "
            f"{context.backup} As a last resort, discard that data and serve the slots empty: `kubectl annotate "
            f"rediscluster/{context.name} -n {context.namespace} --overwrite {CONSENT_ANNOTATION}={cluster.loss_id()}`."
        )
        # Poll, because a new annotation triggers no reconcile.
        yield Finding("SlotsLost", message, stalled=True, requeue_after=LATER)
    if cluster.unserved:
        message = f"Slots {summarize_slots(cluster.unserved)} are down until a replica is promoted to serve them."
        yield Finding("WaitingForFailover", message, requeue_after=SOON)


def _agreement_findings(cluster: ClusterState) -> Iterator[Finding]:
    nodes = cluster.nodes
    if opened := [node for node in nodes if node["open_slots"]]:
        yield Finding("OpenSlots", f"An interrupted slot move is still open on {pods(opened)}.", requeue_after=SOON)
    if not fully_meshed(nodes):
        yield Finding("Meeting", "Not all Redis nodes know each other's current address yet.", requeue_after=SOON)
    for shard in cluster.shards:
        if not cluster.follows_one_master(shard):
            message = f"The pods of {shard_name(shard)} are not yet one master and its replicas."
            yield Finding("AttachingReplicas", message, requeue_after=SOON)
    if cluster.unmatched_entries:
        stale = name_list(sorted({entry["id"] for entry in cluster.unmatched_entries}), limit=3)
        yield Finding("GhostNodes", f"These stale node IDs belong to no pod: {stale}.", requeue_after=SOON)
    expected = {node["id"]: (node["master_id"], node["slots"]) for node in nodes}
    if not all(node["state"] == "ok" and _view_matches(node, expected) for node in nodes):
        message = "Waiting for all Redis nodes to agree on roles and slots, and to report cluster_state:ok."
        yield Finding("Converging", message, requeue_after=SOON)
    if behind := [node for node in nodes if node["role"] == "replica" and not node["link_up"]]:
        yield Finding("Syncing", f"Replicas not yet in sync with their master: {pods(behind)}.", requeue_after=SOON)


def _view_matches(node: Node, expected: dict[str, Any]) -> bool:
    """Return whether the node is connected to all others, and sees the roles and slots that they report themselves."""
    view = [entry for entry in node["view"] if "handshake" not in entry["flags"]]
    in_touch = all(entry["connected"] and not {"fail", "fail?"} & set(entry["flags"]) for entry in view)
    return in_touch and {entry["id"]: (entry["master_id"], entry["slots"]) for entry in view} == expected


def shard_name(shard: list[Node]) -> str:
    return str(shard[0]["pod"].rpartition("-")[0])


def pods(nodes: Iterable[Node]) -> str:
    return name_list(node["pod"] for node in nodes)
