"""Turns the members and the plan into the status and conditions of an EtcdCluster."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from ..module_utils.findings import AT_ONCE, LATER, SOON, Finding
from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..plugin_utils.etcd.diagnosis import Context, alarms, blocking_fault, diagnose, is_unreachable_for_operator
from ..plugin_utils.etcd.steps import Member
from ..plugin_utils.schedule import seconds
from .etcd_members import BOOTSTRAPPING

_STEP_MESSAGES = {
    "add": ("Growing", "Adding a member, at first as a learner without a vote"),
    "promote": ("Joining", "Promoting {name}"),
    "remove": ("RemovingMember", "Removing {name} {why}"),
    "discard": ("RemovingMember", "Deleting the pod and PVC of {name} {why}"),
    "restart": ("RollingUpdate", "Restarting {name} {why}"),
    "move_leader": ("MovingLeader", "Making {name} the leader, {why}"),
    "defragment": ("Defragmenting", "Defragmenting {name} {why}"),
    "reclaim": ("ReclaimingSpace", "Compacting and defragmenting {name} {why}"),
    "disarm": ("ReclaimingSpace", "Disarming the NOSPACE alarm"),
}


def etcd_health(members: list[Member], plan: Object, cr: Object, inputs: Object) -> Object:
    """Returns the arguments of rolecall.ops.report. Of all findings, only the most urgent one is shown.

    `inputs` has the `problems` and `warnings` of the spec, the `quota`, the `retry_reason` if the step met a
    transient error, and whether certificates are `rotating`. Without a leader it has the `last_backup`. During an
    upgrade or a restore it has the `version` that members should run now, and a finding for that `operation`.
    """
    members = plain(members)
    context = Context(
        name=cr["metadata"]["name"],
        namespace=cr["metadata"]["namespace"],
        version=inputs.get("version", cr["spec"]["version"]),
        size=cr["spec"]["size"],
        last_backup=plain(inputs.get("last_backup")),
        has_auth=bool(cr["spec"].get("auth", {}).get("enabled")),
    )
    # Formed means that clients have been admitted, which happens once the first member's bootstrap pod is replaced.
    formed = cr.get("status", {}).get("formed", False) or any(
        member["template_serves"] for member in members if member["ready"]
    )
    finding = next(_findings(members, plan, inputs, formed, context), None)
    finding = blocking_fault(members) or _merge_with_operation(plain(inputs.get("operation")), finding)
    if inputs["problems"] and not (finding and finding.reason in ("Corrupt", "ForeignMember")):
        finding = Finding("InvalidSpec", " ".join(inputs["problems"]), True, finding and finding.requeue_after)
    visible = [member for member in members if member["listed"] or not plan["leader"]]
    healthy = Finding("Healthy", f"{len(visible)} of {len(visible)} members are healthy voters.")
    status = {
        "formed": formed,
        "members": [_member_status(member) for member in visible],
        "healthyMembers": sum(member["healthy"] for member in visible),
        "leader": plan["leader"] and plan["leader"]["name"],
        "version": ", ".join(sorted({member["version"] for member in visible if member["answered"]})) or None,
    }
    # A restore must start above the highest revision seen. It is rounded down to billions, so that it seldom changes.
    highest = max([cr.get("status", {}).get("revisionFloor", 0), *(member["revision"] or 0 for member in members)])
    status["revisionFloor"] = highest // 10**9 * 10**9 or None
    if plan["cluster_id"] not in (BOOTSTRAPPING, ""):
        status["clusterId"] = plan["cluster_id"]
    if plan["leader"] and "NOSPACE" not in alarms(members):
        status["reclaimedAt"] = None
    return {
        "ready": finding is None,
        **(finding or healthy)._asdict(),
        "conditions": [_availability(members, formed)],
        "status": status,
    }


def _merge_with_operation(operation: Object | None, finding: Finding | None) -> Finding | None:
    """Combines the finding of an upgrade or a restore with the finding about the members.

    The operation gives the reason, and the other message is appended, unless the operation has `hides_details`.
    Otherwise a stalled finding about the members is shown alone.
    """
    if not operation:
        return finding
    overall = Finding(**{key: value for key, value in operation.items() if key != "hides_details"})
    if not finding:
        return overall
    soonest = AT_ONCE if AT_ONCE in (overall.requeue_after, finding.requeue_after) else None
    if operation.get("hides_details"):
        return overall._replace(requeue_after=soonest or overall.requeue_after)
    if finding.stalled:
        return finding._replace(requeue_after=soonest or finding.requeue_after or overall.requeue_after)
    timer = soonest or min(filter(None, (overall.requeue_after, finding.requeue_after)), key=seconds, default=None)
    return Finding(overall.reason, f"{overall.message} {finding.message}", overall.stalled, timer)


def _findings(members: list[Member], plan: Object, inputs: Object, formed: bool, context: Context) -> Iterator[Finding]:
    if action := plan["step"]["action"]:
        reason, template = _STEP_MESSAGES[action]
        retry_reason = inputs["retry_reason"]
        delay = f". That is not possible yet, and will be retried ({retry_reason})" if retry_reason else ""
        message = f"{template.format(**plan['step'])}{delay}."
        if action in ("add", "promote"):
            voters = sum(member["listed"] and not member["learner"] for member in members)
            message += f" Voting members: {voters} now, and spec.size is {context.size}."
        yield Finding(reason if formed else "Bootstrapping", message, requeue_after=SOON if delay else AT_ONCE)
    yield from diagnose(members, formed, context)
    if "NOSPACE" in alarms(members):
        largest = max(member["size"] or 0 for member in members)
        message = (
            f"etcd refuses writes: after compaction the database still takes {largest / 2**20:.0f} MiB of its "
            f"{inputs['quota'] / 2**20:.0f} MiB quota. Reads and deletes work. Raise spec.maintenance.quota "
            "(spec.storage.size must be at least twice as large), or delete keys."
        )
        yield Finding("QuotaExceeded", message, stalled=True, requeue_after=LATER)
    if plan["relabel"] or inputs["rotating"]:
        yield Finding("Configuring", "Updating the labels or certificates of the pods.", requeue_after=AT_ONCE)
    if inputs["warnings"]:
        yield Finding("PartlyApplied", " ".join(inputs["warnings"]), stalled=True)


def _availability(members: list[Member], formed: bool) -> dict[str, str]:
    """Returns the Available condition: whether clients can read and write now."""
    raised = alarms(members)
    if raised:
        status, reason, message = "False", "Alarm", f"etcd refuses writes. Alarms: {', '.join(raised)}."
    elif any(member["healthy"] and member["ready"] and member["pod_serves"] for member in members):
        status, reason, message = "True", "Serving", "A quorum serves clients."
    elif not formed:
        status, reason, message = "False", "NotFormed", "The cluster is still being created."
    elif is_unreachable_for_operator(members) or any(member["login_refused"] for member in members):
        status, reason, message = "Unknown", "MemberUnreachable", "The operator cannot query the members."
    elif any(member["healthy"] for member in members):
        status, reason, message = "False", "WaitingForPods", "There is a quorum, but no pod is ready yet."
    else:
        status, reason, message = "False", "QuorumLost", "etcd is down: there is no quorum."
    return {"type": "Available", "status": status, "reason": reason, "message": message}


def _member_status(member: Member) -> Object:
    known = "follower" if member["listed"] or member["healthy"] else "unknown"
    facts = {key: member[key] for key in ("name", "id", "version", "healthy", "zone")}
    facts |= {"host": member["node"]}
    facts |= {"role": "leader" if member["leader"] else "learner" if member["learner"] else known}
    return {key: value for key, value in (facts | {"dbSize": member["size"]}).items() if value is not None}


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"etcd_health": etcd_health}
