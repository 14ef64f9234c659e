"""From what the members say, and what is left to do, to what the resource's status says."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from ..module_utils.findings import AT_ONCE, LATER, SOON, Finding
from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..plugin_utils.etcd.diagnosis import alarms, hazard, is_out_of_sight, troubles
from ..plugin_utils.etcd.steps import Member
from ..plugin_utils.schedule import seconds
from .etcd_members import FOUNDING

_DOING = {
    "add": ("Growing", "Adding a learner"),
    "promote": ("Joining", "Promoting {name}"),
    "remove": ("RemovingMember", "Removing {name}, {why}"),
    "discard": ("RemovingMember", "Deleting the pod and volume of {name}, {why}"),
    "restart": ("RollingUpdate", "Restarting {name}, {why}"),
    "move_leader": ("MovingLeader", "Making {name} the leader, {why}"),
    "defragment": ("Defragmenting", "Defragmenting {name}, {why}"),
    "reclaim": ("ReclaimingSpace", "Compacting and defragmenting {name}, {why}"),
    "disarm": ("ReclaimingSpace", "Disarming the alarm NOSPACE"),
}


def etcd_health(members: list[Member], plan: Object, cr: Object, notes: Object) -> Object:
    """The arguments of rolecall.ops.report. The first finding is the one shown.

    `notes` has the `problems` and `warnings` of the spec, the `quota`, why the step was `deferred`, and whether
    certificates are `rotating`. In an upgrade or a restore, also the `version` in force and the `undertaking`.
    """
    members, version = plain(members), notes.get("version", cr["spec"]["version"])
    # Until the founder's pod has been replaced, no client has been let in.
    formed = cr.get("status", {}).get("formed", False) or any(member["served"] for member in members if member["ready"])
    finding = next(_findings(members, plan, notes, formed, version), None)
    finding = hazard(members) or _within(plain(notes.get("undertaking")), finding)
    if notes["problems"] and not (finding and finding.reason in ("Corrupt", "ForeignMember")):
        finding = Finding("InvalidSpec", " ".join(notes["problems"]), True, finding and finding.requeue_after)
    shown = [member for member in members if member["listed"] or not plan["leader"]]
    healthy = Finding("Healthy", f"{len(shown)} of {len(shown)} members are healthy voters.")
    status = {
        "formed": formed,
        "members": [_member_status(member) for member in shown],
        "healthyMembers": sum(member["healthy"] for member in shown),
        "leader": plan["leader"] and plan["leader"]["name"],
        "version": ", ".join(sorted({member["version"] for member in shown if member["answered"]})) or None,
    }
    # A restore must start above it. In billions, so that it seldom changes.
    highest = max([cr.get("status", {}).get("revisionFloor", 0), *(member["revision"] or 0 for member in members)])
    status["revisionFloor"] = highest // 10**9 * 10**9 or None
    if plan["cluster_id"] not in (FOUNDING, ""):
        status["clusterId"] = plan["cluster_id"]
    if plan["leader"] and "NOSPACE" not in alarms(members):
        status["reclaimedAt"] = None
    return {
        "ready": finding is None,
        **(finding or healthy)._asdict(),
        "conditions": [_availability(members, formed)],
        "status": status,
    }


def _within(undertaking: Object | None, finding: Finding | None) -> Finding | None:
    """An upgrade or a restore gives the reason. Unless its message is `whole`, what happens now is added."""
    if not undertaking:
        return finding
    outer = Finding(**{key: value for key, value in undertaking.items() if key != "whole"})
    if not finding:
        return outer
    soonest = AT_ONCE if AT_ONCE in (outer.requeue_after, finding.requeue_after) else None
    if undertaking.get("whole"):
        return outer._replace(requeue_after=soonest or outer.requeue_after)
    if finding.stalled:
        return finding._replace(requeue_after=soonest or finding.requeue_after or outer.requeue_after)
    timer = soonest or min(filter(None, (outer.requeue_after, finding.requeue_after)), key=seconds, default=None)
    return Finding(outer.reason, f"{outer.message} {finding.message}", outer.stalled, timer)


def _findings(members: list[Member], plan: Object, notes: Object, formed: bool, version: str) -> Iterator[Finding]:
    if action := plan["step"]["action"]:
        reason, doing = _DOING[action]
        waits = f"; not yet possible ({notes['deferred']})" if notes["deferred"] else ""
        message = f"{doing.format(**plan['step'])}{waits}."
        yield Finding(reason if formed else "Bootstrapping", message, requeue_after=SOON if waits else AT_ONCE)
    yield from troubles(members, formed, version)
    if "NOSPACE" in alarms(members):
        largest = max(member["size"] or 0 for member in members)
        message = (
            f"The keys themselves take {largest / 2**20:.0f} MiB of a quota of {notes['quota'] / 2**20:.0f} MiB, "
            "so etcd takes no writes. Raise spec.maintenance.quota, with spec.storage.size, or delete keys."
        )
        yield Finding("QuotaExceeded", message, stalled=True, requeue_after=LATER)
    if plan["relabel"] or notes["rotating"]:
        yield Finding("Configuring", "Labels or certificates are still to reach the pods.", requeue_after=AT_ONCE)
    if notes["warnings"]:
        yield Finding("PartlyApplied", " ".join(notes["warnings"]), stalled=True)


def _availability(members: list[Member], formed: bool) -> dict[str, str]:
    raised = alarms(members)
    if raised:
        status, reason, message = "False", "Alarm", f"etcd takes no writes under the alarm {' and '.join(raised)}."
    elif any(member["healthy"] and member["ready"] and member["pod_serves"] for member in members):
        status, reason, message = "True", "Serving", "A quorum serves clients."
    elif not formed:
        status, reason, message = "False", "NotFormed", "The cluster has not been formed yet."
    elif is_out_of_sight(members) or any(member["login_refused"] for member in members):
        status, reason, message = "Unknown", "MemberUnreachable", "The operator cannot ask the members."
    elif any(member["healthy"] for member in members):
        status, reason, message = "False", "WaitingForPods", "There is a quorum, and no pod is ready yet."
    else:
        status, reason, message = "False", "QuorumLost", "No member is in touch with a quorum."
    return {"type": "Available", "status": status, "reason": reason, "message": message}


def _member_status(member: Member) -> Object:
    known = "follower" if member["listed"] or member["healthy"] else "unknown"
    facts = {key: member[key] for key in ("name", "id", "version", "healthy", "host", "zone")}
    facts |= {"role": "leader" if member["leader"] else "learner" if member["learner"] else known}
    return {key: value for key, value in (facts | {"dbSize": member["size"]}).items() if value is not None}


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"etcd_health": etcd_health}
