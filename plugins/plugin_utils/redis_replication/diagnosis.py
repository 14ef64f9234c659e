"""Finds what is wrong with a Redis, and words it for the Ready condition. Planned work waits until nothing is."""

from __future__ import annotations

from collections.abc import Iterator

from ...module_utils.findings import LATER, SOON, Finding
from ...module_utils.redis.topology import Node
from .. import cordons
from ..messages import CONSENT_ANNOTATION, MessageContext
from ..redis.diagnosis import pod_findings, pods, readiness_findings
from . import election
from .group import Group

_NOT_SERVED = "No other pod is known to have the latest data, so clients are not served. Nothing has been deleted."
_POLL_FOR_CONSENT = "5s"  # a new annotation starts no run


def diagnose(group: Group, context: MessageContext, has_successor: bool = False) -> Iterator[Finding]:
    """Yields the problems, most urgent first. Take only the first: later checks assume that earlier ones passed."""
    if has_successor:
        yield Finding("WaitingForFailover", "No server is the primary yet.", requeue_after=SOON)
    if not group.primary:
        yield from _outage_findings(group, context)
    elif group.primary["volume"] == "deleted":
        yield from _deleted_volume_findings(group, group.primary, context)
    for node in group.nodes:
        if group.is_damaged(node):
            message = f"{_damage(node)} It gets a new volume and resyncs once another pod serves the data."
            yield Finding("VolumeDamaged", message, requeue_after=SOON)
        elif node["stranded"] and node["obstacle"]:
            yield cordons.nowhere_to_go(node["pod"], node)
        elif node["stranded"]:
            message = f"{cordons.describe(node['pod'], node)}. It gets a new volume on another node."
            yield Finding(cordons.MOVING, message, requeue_after=SOON)
    # These include a terminating primary, whose successor must be found quickly.
    is_stopping = bool(group.primary and group.primary["terminating"])
    for finding in pod_findings(group.nodes, context):
        yield finding._replace(requeue_after=SOON) if is_stopping else finding
    if group.primary and not group.primary["in_service"]:
        yield Finding("WaitingForFailover", "The Service does not select the primary yet.", requeue_after=SOON)
    if behind := [node for node in group.others if not group.is_in_sync(node)]:
        yield Finding("Syncing", f"Replicas not yet in sync with the primary: {pods(behind)}.", requeue_after=SOON)
    yield from readiness_findings(group.nodes)


def replica_advice(context: MessageContext) -> str:
    return (
        f"A drain can move only a Redis that has a replica. Add one with `kubectl scale redis/{context.name} -n "
        f"{context.namespace} --replicas=2`, and remove it after the drain."
    )


def last_resort(group: Group, context: MessageContext) -> str:
    """Returns the sentence with the command that accepts a loss, or nothing if no server could serve."""
    if not (able := election.acceptable(group)):
        return ""
    best = able[0]
    result = f"serve what {best['pod']} has, which may be old" if best["has_keys"] else "start again empty"
    others = "".join(
        f" For {node['pod']}, the value is {election.loss_id(group, node)}."
        for node in able[1:]
        if node["has_keys"] or node is group.last_primary
    )
    return (
        f"As a last resort, {result}: `kubectl annotate redis/{context.name} -n {context.namespace} --overwrite "
        f"{CONSENT_ANNOTATION}={election.loss_id(group, best)}`.{others if best['has_keys'] else ''}"
    )


def _outage_findings(group: Group, context: MessageContext) -> Iterator[Finding]:
    old, resort = group.last_primary, last_resort(group, context)
    restore = f"restore a backup with a RedisRestore. {context.backup} {resort}".rstrip()
    waiting = next(pod_findings(group.nodes, context), None)
    is_settled = all(
        not node["loading"] if node["reachable"] else election.is_gone(group, node) and not _is_starting(node)
        for node in group.nodes
    )
    if old and group.is_damaged(old) and is_settled:
        message = (
            f"{_damage(old)} {_NOT_SERVED} To repair it: 1. Run `kubectl debug {old['pod']} -n {context.namespace} -it "
            "--copy-to=repair --same-node --profile=restricted -c server -- sh`. 2. Copy /data to a safe place. 3. Run "
            "`$ENGINE-check-aof --fix /data/appendonlydir/*.manifest` (this drops all writes after the damage). 4. Run "
            f"`kubectl delete pod repair {old['pod']} -n {context.namespace}`. If you cannot repair it, {restore}"
        )
        yield Finding("VolumeDamaged", message, stalled=True, requeue_after=_POLL_FOR_CONSENT)
    if old and old["stranded"]:
        message = (
            f"{cordons.describe(old['pod'], old)}. {_NOT_SERVED} Do not remove the node. Run `kubectl uncordon "
            f"{old['cordoned']}`, and drain it again once the store is Ready. "
            f"{replica_advice(context) if len(group.nodes) == 1 else ''}"
        )
        yield Finding(cordons.NEEDS_PERSON, message.rstrip(), stalled=True, requeue_after=LATER)
    if lost := [node for node in group.nodes if node["lost"] and (node is old or not group.answered)]:
        message = f"{pods(lost)} is on a lost Kubernetes node. {_NOT_SERVED} Bring that node back, or {restore}"
        yield Finding("PrimaryUnreachable", message, stalled=True, requeue_after=_POLL_FOR_CONSENT)
    if is_settled and group.answered and not (waiting and waiting.stalled):
        what = (
            f"The data of the last primary, {old['pod']}, is gone"
            if old
            else "No record says which pod was the primary"
        )
        message = f"{what}. {_NOT_SERVED} If you can, restore lost PVCs with their names and labels. Or {restore}"
        yield Finding("DataLost", message, stalled=True, requeue_after=_POLL_FOR_CONSENT)
    if waiting and old and not waiting.stalled and not _may_serve(old):
        is_slow = any(not (node["reachable"] or _is_starting(node)) for node in group.nodes)
        advice = resort if is_slow and not election.current_replicas(group, old) else ""
        message = f"No server is the primary, and {old['pod']} was the last. {waiting.message} {advice}".rstrip()
        yield Finding("WaitingForPrimary", message, requeue_after="2s")
    if waiting:
        yield waiting._replace(requeue_after="2s") if old and not waiting.stalled else waiting
    yield Finding("WaitingForPrimary", "No server is the primary.", requeue_after=SOON)


def _deleted_volume_findings(group: Group, primary: Node, context: MessageContext) -> Iterator[Finding]:
    """No replica gets a new volume while the primary's is being deleted. A new replica can still take over."""
    if group.others and all(node["lost"] or group.is_damaged(node) for node in group.others):
        message = (
            f"The PVC of the primary, {primary['pod']}, is being deleted, and no replica can take over. Do not delete "
            f"its pod. Add a replica with `kubectl scale redis/{context.name} -n {context.namespace} "
            f"--replicas={len(group.nodes) + 1}`, and remove it once the store is Ready."
        )
        yield Finding("VolumeDeleted", message, stalled=True, requeue_after="5s")


def _may_serve(node: Node) -> bool:
    return not node["reachable"] and not node["stopped"]


def _is_starting(node: Node) -> bool:
    return not (node["lost"] or node["damage"]) and node["waiting"] in (
        "is starting",
        "does not exist yet",
        "is terminating",
    )


def _damage(node: Node) -> str:
    return f"{node['pod']} cannot start, because its {node['damage']['file']} is damaged."
