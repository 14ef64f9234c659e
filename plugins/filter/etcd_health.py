"""Turns the members and the steps taken into the status and conditions of an EtcdCluster."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from ..module_utils.etcd.summary import REVISION_STEP
from ..module_utils.findings import AT_ONCE, LATER, SOON, STEP_SKIPPED, Finding, name_list
from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..plugin_utils import cordons
from ..plugin_utils.etcd.diagnosis import Context, alarms, blocking_fault, diagnose, is_unreachable_for_operator
from ..plugin_utils.etcd.members import Member, crowded_node, needs_restart
from ..plugin_utils.schedule import seconds
from .etcd_members import BOOTSTRAPPING
from .etcd_versions import etcd_known_issues


def etcd_health(members: list[Member], etcd: Object, cr: Object, inputs: Object) -> Object:
    """Returns the input of the filter store_report. Of all findings, only the most urgent one is shown.

    `etcd` is from etcd_view. `inputs` has the `problems` and `warnings` of the spec, the `quota`, the `steps` taken,
    the `workloads` from etcd_workloads, the `upgrade` from etcd_upgrade, and whether certificates are `rotating`.
    It has the `restore` from etcd_restore, and the state of that restore's Job as `seed`, or null. Without a leader it
    has the `last_backup`, and in a dry run the steps that are `ahead`.

    Args:
        members: The result of `etcd_members`.
    """
    members, etcd, inputs = plain(members), plain(etcd), plain(inputs)
    upgrade, cluster_id = inputs["upgrade"], inputs["workloads"]["cluster_id"]
    context = Context(
        name=cr["metadata"]["name"],
        namespace=cr["metadata"]["namespace"],
        version=upgrade["version"],
        size=cr["spec"]["size"],
        last_backup=inputs["last_backup"],
        has_auth=bool(cr["spec"].get("auth", {}).get("enabled")),
    )
    # Formed means that clients have been admitted.
    formed = cr.get("status", {}).get("formed", False) or any(
        member["template_serves"] for member in members if member["ready"]
    )
    finding = next(_findings(members, etcd, inputs, formed, context), None)
    finding = blocking_fault(members) or _merge_with_operation(_operation(etcd, inputs), finding)
    if inputs["problems"] and not (finding and finding.reason in ("Corrupt", "ForeignMember")):
        finding = Finding("InvalidSpec", " ".join(inputs["problems"]), True, finding and finding.requeue_after)
    visible = [member for member in members if member["listed"] or not etcd["leader"]]
    healthy = Finding("Healthy", f"{len(visible)} of {len(visible)} members are healthy voters.")
    if inputs["steps"]:  # the check would compare with the members as they were before those steps
        healthy = healthy._replace(requeue_after="5s")
    advice = _only_copy_advice(etcd, context)
    shown = finding or healthy
    notes = [shown.message, advice, "" if finding else _crowding_advice(visible, context)]
    known_issues = etcd_known_issues(upgrade["version"]) + etcd_known_issues(cr["spec"]["version"])
    status = {
        "formed": formed,
        "members": [_member_status(member) for member in visible],
        "healthyMembers": sum(member["healthy"] for member in visible),
        "leader": etcd["leader"] and etcd["leader"]["name"],
        "version": ", ".join(sorted({member["version"] for member in visible if member["answered"]})) or None,
        "warnings": list(dict.fromkeys(known_issues)) or None,
        "upgrade": upgrade["status"],
        "volumesGoneSince": inputs["restore"]["gone_since"],
    }
    # A restore must start above the highest revision seen. It is rounded down to billions, so that it seldom changes.
    highest = max([cr.get("status", {}).get("revisionFloor", 0), *(member["revision"] or 0 for member in members)])
    status["revisionFloor"] = highest // REVISION_STEP * REVISION_STEP or None
    if cluster_id not in (BOOTSTRAPPING, ""):
        status["clusterId"] = cluster_id
    if etcd["leader"] and "NOSPACE" not in alarms(members):
        status["reclaimedAt"] = None
    rollout_waits = upgrade["waits"] or (_needs_rollout(etcd) and not (etcd["may_roll"] or upgrade["state_changed"]))
    return {
        "ready": finding is None,
        **shown._replace(message=" ".join(filter(None, notes)))._asdict(),
        "conditions": [
            _availability(members, formed),
            cordons.condition({member["name"]: member["cordoned"] for member in members}, advice),
        ],
        "status": status,
        "ahead": inputs["ahead"],
        "rollout": {
            "waits": rollout_waits and not any(step["reason"] for step in inputs["steps"]),
            "outdated": any(map(needs_restart, members)) or upgrade["has_steps"],
            "restarting": not all(member["ready"] for member in members) or upgrade["under_way"],
        },
    }


def _only_copy_advice(etcd: Object, context: Context) -> str:
    if not (etcd["is_single"] and etcd["voters"][0]["cordoned"]):
        return ""
    return (
        f"{etcd['voters'][0]['name']} is the only member and its node is cordoned, so a drain waits for ever. Run "
        f"`{context.kubectl} scale etcdcluster/{context.name} --replicas=3`, and scale back after the drain."
    )


def _crowding_advice(voters: list[Member], context: Context) -> str:
    """Members share a node when no other is free, as during a drain. Only then do they move apart by themselves."""
    if not (there := crowded_node(voters)):
        return ""
    follower = next(member["name"] for member in reversed(there) if not member["leader"])
    return (
        f"{len(there)} of them are on node {there[0]['node']}, so its loss would cost the quorum. After a drain, one "
        "moves as soon as another node is free. To move one yourself, run "
        f"`{context.kubectl} annotate pvc/data-{follower} rolecall.dev/replace=true`. Its replacement joins first."
    )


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
    if finding.reason == STEP_SKIPPED and not overall.stalled:
        return finding._replace(message=f"{overall.message} {finding.message}")
    if finding.stalled:
        return finding._replace(requeue_after=soonest or finding.requeue_after or overall.requeue_after)
    timer = soonest or min(filter(None, (overall.requeue_after, finding.requeue_after)), key=seconds, default=None)
    return Finding(overall.reason, f"{overall.message} {finding.message}", overall.stalled, timer)


def _operation(etcd: Object, inputs: Object) -> Object | None:
    """Returns the finding for a restore or an upgrade that is in progress, or None."""
    if (seed := inputs["seed"]) and seed["phase"] != "Failed":
        return {
            "reason": "JobCannotRun" if seed.get("refused") else "Restoring",
            "message": seed["message"],
            "stalled": bool(seed.get("refused")),
            "requeue_after": seed.get("requeue_after"),
            "hides_details": not etcd["leader"],
        }
    if inputs["restore"]["growing"]:
        return {"reason": "Restoring", "message": "The restored cluster is growing.", "requeue_after": SOON}
    finding: Object | None = inputs["upgrade"]["finding"]
    return finding


def _changes_due(etcd: Object) -> Iterator[str]:
    """Yields the differences from the spec that only a step can remove."""
    if etcd["upgrade"]["phase_changed"]:
        return
    yield from (f"{member['name']} cannot start on its cordoned node" for member in etcd["movable_members"])
    if not etcd["all_voters_healthy"]:
        return
    for key, what in (
        ("removed_members", "is no longer a member, but still has its pod or PVC"),
        ("caught_up_learners", "has caught up, but has no vote"),
    ):
        yield from (f"{member['name']} {what}" for member in etcd[key])
    if not etcd["is_stable"]:
        return
    if etcd["size"] != etcd["wanted_size"] or etcd["surplus_voters"]:
        usable = "" if etcd["size"] == len(etcd["voters"]) else f" ({etcd['size']} with a PVC)"
        yield f"The cluster has {len(etcd['voters'])} members{usable}, and spec.size is {etcd['wanted_size']}"
    if _needs_rollout(etcd) and (etcd["may_roll"] or etcd["out_of_space"]):
        yield f"Outdated pods: {name_list(member['name'] for member in etcd['outdated_voters'])}"
    if etcd["out_of_space"] and (etcd["reclaimable_voters"] or not etcd["full_voters"]):
        yield "etcd refuses writes, because the NOSPACE alarm is raised"
    if etcd["auth_differs"]:
        yield "Authentication is not as spec.auth asks"


def _needs_rollout(etcd: Object) -> bool:
    return bool(etcd["is_stable"] and etcd["spec_is_usable"] and etcd["outdated_voters"])


def _findings(members: list[Member], etcd: Object, inputs: Object, formed: bool, context: Context) -> Iterator[Finding]:
    for step in (step for step in inputs["steps"] if step["reason"]):
        retry = f" That is not possible yet, and will be retried ({step['deferred']})." if "deferred" in step else ""
        reason = step["reason"] if formed else "Bootstrapping"
        yield Finding(reason, step["message"] + retry, requeue_after=SOON if retry else AT_ONCE)
    diagnosis = list(diagnose(members, formed, context))
    yield from (finding for finding in diagnosis[:1] if finding.stalled)
    if _needs_rollout(etcd) and etcd["is_single"] and (member := etcd["voters"][0])["pinned"]:
        message = f"The restart of {member['name']} waits for `kubectl uncordon {member['cordoned']}`."
        yield Finding(cordons.NEEDS_PERSON, message, stalled=True, requeue_after=LATER)
    for change in _changes_due(etcd):
        yield Finding(STEP_SKIPPED, f"{change}. The runbook has skipped the step for that: check its conditions.")
    yield from diagnosis
    if "NOSPACE" in alarms(members):
        largest = max(member["size"] or 0 for member in members)
        message = (
            f"etcd refuses writes: after compaction the database still takes {largest / 2**20:.0f} MiB of its "
            f"{inputs['quota'] / 2**20:.0f} MiB quota. Reads and deletes work. Raise spec.maintenance.quota "
            "(spec.storage.size must be at least twice as large), or delete keys."
        )
        yield Finding("QuotaExceeded", message, stalled=True, requeue_after=LATER)
    if inputs["workloads"]["relabel"] or inputs["rotating"]:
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
