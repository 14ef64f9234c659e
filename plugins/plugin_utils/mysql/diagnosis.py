"""Finds what is wrong with a MySQLCluster, and words it for the Ready condition. Planned work waits meanwhile."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ...module_utils.findings import LATER, SOON, Finding, name_list
from ...module_utils.mysql import election, guards
from ...module_utils.mysql.client import Node
from ...module_utils.mysql.group import Group, clone_state, held
from .. import cordons
from ..messages import CONSENT_ANNOTATION, MessageContext
from ..wording import counted
from . import pod_settings
from .healing import is_damaged

_NOT_SERVED = "Clients cannot write, and nothing has been deleted."
_POLL_FOR_CONSENT = "5s"  # a new annotation starts no run


def diagnose(group: Group, max_lag: float, context: MessageContext) -> Iterator[Finding]:
    """Yields the problems, most urgent first. Take only the first: later checks assume that earlier ones passed."""
    rest = next(_instance_findings(group, max_lag, context), None)
    if not group.primary:
        yield from _outage_findings(group, context, rest)
    elif not (group.can_commit or group.is_importing):
        yield _waiting_for_replicas(group, group.primary, rest)
    if rest:
        yield rest._replace(requeue_after=SOON) if group.primary and group.primary["terminating"] else rest


def replica_advice(context: MessageContext) -> str:
    return (
        f"A drain can move only a cluster that has replicas. Add them with `kubectl scale mysqlcluster/{context.name} "
        f"-n {context.namespace} --replicas=3`, and remove them after the drain."
    )


def _waiting_for_replicas(group: Group, primary: Node, cause: Finding | None) -> Finding:
    acks = group.term.get("acks", 0)
    if group.is_writable:
        message = f"Commits wait, because fewer than {counted(primary['acks'], 'replica')} can acknowledge them."
    elif len(guards.caught_up(group)) < acks:
        message = f"{primary['pod']} stays read-only until {counted(acks, 'replica')} can acknowledge its commits."
    else:
        return Finding("WaitingForPrimary", f"{primary['pod']} is still read-only.", requeue_after=SOON)
    stalled = bool(cause and cause.stalled)
    return Finding("WaitingForReplicas", f"{message} {cause.message if cause else ''}".strip(), stalled, SOON)


def _outage_findings(group: Group, context: MessageContext, waiting: Finding | None) -> Iterator[Finding]:
    old, choice = group.last_primary, election.elect(group)
    if choice.node and not (old and old["login_refused"]):
        silent = f"{old['pod']} does not answer. " if old and not old["reachable"] else ""
        heard = "It is replaced once no replica hears from it." if silent else "No server is the primary yet."
        yield Finding("WaitingForFailover", f"{silent}{heard}", requeue_after=SOON)
    may_answer = [node for node in group.nodes if not (node["reachable"] or node["lost"] or is_damaged(group, node))]
    if not (group.term or group.record.get("formed")) and waiting and may_answer:
        yield waiting
    if old and "uuid" not in group.term and waiting and not (old["reachable"] or old["lost"]):
        yield waiting  # a restore has named the primary, which has not started yet
    problem = f"No server can be shown safe to promote, because {choice.why}. {_NOT_SERVED}"
    restore = f"restore a backup with a MySQLRestore. {context.backup} {_last_resort(group, context)}".rstrip()
    if old and is_damaged(group, old) and not _may_return(group, old):
        message = (
            f"{old['pod']} cannot start on its damaged files. {problem} Copy its volume, and try "
            f"innodb_force_recovery on the copy. If that fails, {restore}"
        )
        yield Finding("VolumeDamaged", message, stalled=True, requeue_after=_POLL_FOR_CONSENT)
    if old and old["stranded"]:
        message = (
            f"{cordons.describe(old['pod'], old)}. {problem} Do not remove the node. Run `kubectl uncordon "
            f"{old['cordoned']}`. {replica_advice(context) if len(group.nodes) == 1 else ''}"
        )
        yield Finding(cordons.NEEDS_PERSON, message.rstrip(), stalled=True, requeue_after=LATER)
    if lost := [node for node in group.nodes if node["lost"]]:
        message = f"The Kubernetes node of {_pods(lost)} is lost. {problem} Bring that node back, or {restore}"
        yield Finding("PrimaryUnreachable", message, stalled=True, requeue_after=_POLL_FOR_CONSENT)
    if not may_answer:
        message = f"{problem} If you can, restore lost PVCs with their names and labels. Or {restore}"
        yield Finding("DataLost", message, stalled=True, requeue_after=_POLL_FOR_CONSENT)
    if waiting and (waiting.stalled or (old and not old["stopped"] and not group.term.get("acks"))):
        yield waiting
    is_slow = any(not (node["reachable"] or _is_starting(node)) for node in group.nodes)
    parts = (problem, waiting.message if waiting else "", _last_resort(group, context) if is_slow else "")
    yield Finding("WaitingForPrimary", " ".join(filter(None, parts)), requeue_after=SOON)


def _may_return(group: Group, old: Node) -> bool:
    return any(_is_starting(node) and not node["reachable"] for node in group.nodes if node is not old)


def _is_starting(node: Node) -> bool:
    is_coming = node["waiting"] in (None, "is starting", "does not exist yet", "is terminating")
    return bool(node["stopped"] and is_coming and not (node["lost"] or node["crashed"]))


def _last_resort(group: Group, context: MessageContext) -> str:
    """Returns the sentence with the command that accepts a loss, or nothing if no server could serve."""
    if not (able := election.acceptable(group)):
        return ""
    result = f"serve what {able[0]['pod']} has, which may lack commits" if held(able[0]) else "start again empty"
    return (
        f"As a last resort, {result}: `kubectl annotate mysqlcluster/{context.name} -n {context.namespace} "
        f"--overwrite {CONSENT_ANNOTATION}={election.loss_id(group, able[0])}`."
    )


def _instance_findings(group: Group, max_lag: float, context: MessageContext) -> Iterator[Finding]:
    for node in group.nodes:
        if why := group.why_diverged(node):
            yield Finding("Diverged", f"{node['pod']} {why}. It serves no clients, and is replaced.", False, "3s")
        elif is_damaged(group, node):
            message = f"{node['pod']} cannot start on its damaged files. It is replaced once another is the primary."
            yield Finding("VolumeDamaged", message, requeue_after=SOON)
        elif node["stranded"] and node["obstacle"]:
            yield cordons.nowhere_to_go(node["pod"], node)
        elif node["stranded"]:
            message = f"{cordons.describe(node['pod'], node)}. It is replaced by an instance on another node."
            yield Finding(cordons.MOVING, message, requeue_after=SOON)
    yield from pod_settings.refusals(group)
    yield from _pod_findings(group.nodes, context)
    if group.primary:
        yield from _replication_findings(group, max_lag)
    unready = [node for node in group.nodes if not node["ready"] and not node["outdated"]]
    for node in (node for node in unready if node["sidecar"]):
        message = f"{node['pod']} {node['sidecar']}. Correct spec.monitoring or spec.podTemplate."
        yield Finding("RolloutStuck", message, stalled=True)
    if unready and (group.is_writable or group.is_importing):
        yield Finding("WaitingForPods", f"Pods not ready yet: {_pods(unready)}.", requeue_after=LATER)
    if deleted := [node for node in group.nodes if node["volume"] == "deleted"]:
        message = (
            f"The PVC of {_pods(deleted)} was deleted. Do not delete such a pod yourself: the operator replaces it "
            "once another has its data."
        )
        yield Finding("VolumeDeleted", message, requeue_after=SOON)


def _pod_findings(nodes: list[Node], context: MessageContext) -> Iterator[Finding]:
    """Yields why some server does not run, or does not answer."""
    failing = [node for node in nodes if node["failing"] and not node["outdated"] and not node["restarting"]]
    if failing and any(node["outdated"] for node in nodes):
        message = (
            f"{failing[0]['pod']} {failing[0]['waiting']}. No other pod is restarted. Correct the spec, or undo your "
            "last change to it."
        )
        yield Finding("RolloutStuck", message, stalled=True, requeue_after=LATER)
    if busy := [node for node in nodes if node["busy"]]:
        message = f"{busy[0]['pod']} is busy: {busy[0]['busy']}. Scaling and restarts wait."
        yield Finding("NodeBusy", message, requeue_after="3s")
    if waiting := [node for node in nodes if node["waiting"] or node["stopped"]]:
        first = min(waiting, key=lambda node: node["waiting"] in (None, "is starting"))
        running = f"{len(nodes) - len(waiting)} of {len(nodes)} servers are running"
        # Nothing in Kubernetes shows when a server in a running container begins to answer.
        poll = SOON if any(not node["waiting"] for node in waiting) else "5s"
        yield Finding("WaitingForPods", f"{running}; {first['pod']} {first['waiting'] or 'is starting'}.", False, poll)
    if refusing := [node for node in nodes if node["login_refused"]]:
        message = (
            f"The operator's password is refused by {_pods(refusing)}. If Secret {context.name}-mysql-system was "
            "changed, restore its earlier content. Otherwise delete those pods, so that they start with the new one."
        )
        yield Finding("LoginRefused", message, stalled=True, requeue_after="5s")
    for node in (node for node in nodes if not node["reachable"]):
        message = (
            f"The operator gets no answer from {str(node['error']).rstrip('.')}. Scaling and restarts wait. If this "
            "lasts, check the pod's log, and that NetworkPolicies let the operator reach it."
        )
        yield Finding("NodeUnreachable", message, requeue_after="3s")


def _replication_findings(group: Group, max_lag: float) -> Iterator[Finding]:
    for node in group.others:
        if clone_state(node) == "Failed":
            yield Finding("Cloning", f"The clone onto {node['pod']} is retried: {node['clone']['error']}", False, "5s")
        elif clone_state(node) or group.needs_clone(node):
            percent = node["clone"]["percent"] if node["clone"] else 0
            yield Finding("Cloning", f"{node['pod']} is copying the primary ({percent}%).", requeue_after="2s")
    for node in (node for node in group.others if not group.is_replicating(node)):
        link = node["source"] or {}
        error = link.get("receive_error") or (link.get("apply_errno") and f"error {link['apply_errno']} in its applier")
        message = f"{node['pod']} does not replicate from the primary yet{f' ({error})' if error else ''}."
        yield Finding("Syncing", message, requeue_after=SOON)
    if behind := [node for node in group.others if not group.is_in_sync(node, max_lag)]:
        message = f"Too far behind the primary to serve reads: {_pods(behind)}."
        yield Finding("ReplicaLagging", message, requeue_after="3s")


def _pods(nodes: Iterable[Node]) -> str:
    return name_list(node["pod"] for node in nodes)
