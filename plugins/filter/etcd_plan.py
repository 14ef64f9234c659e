"""Plans one run of the etcd_cluster role: the objects that must exist, and the one step that is safe now."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..plugin_utils.etcd.diagnosis import alarms, blocking_fault, members_on_wrong_version
from ..plugin_utils.etcd.steps import Goal, Member, Step, next_step, quorum_of
from ..plugin_utils.quantities import quantity
from .etcd_members import BOOTSTRAPPING

# etcd reads --initial-cluster only on an empty volume, and exits if the list does not name it. Every member that has
# ever started gets this list. If its volume is emptied, it can then neither bootstrap a new cluster nor rejoin under
# its old ID without data.
JOINED = "has-joined=http://nowhere.invalid:2380"
_SENT_TO_THE_MEMBER = ("defragment", "reclaim")


def etcd_plan(
    members: list[Member],
    k8s_state: Object,
    spec: Object,
    spec_valid: bool,
    quota: int,
    certificates: str,
    guard: Object | None = None,
) -> Object:
    """Returns the plan. `certificates` is a checksum of the certificates for the pods.

    `guard`, from etcd_upgrade, has the limits that an upgrade puts on this run: `wait` (take no step), the `version`
    that members should run, and `may_roll`, `trial` and `suspect`, which steps.Goal explains. The plan has:

    step                the step to take. Its `action` is null if there is none
    leader              the leader, as the modules' `via` option. Null if there is none, or a fault blocks all steps
    cluster_id          etcd's cluster ID, or BOOTSTRAPPING while the first member starts
    next                the number of the next new member
    workloads           the members that should have a StatefulSet, with their settings
    template_verified   the desired pod template may be given to all members
    rollout_waits       a restart is waiting for the maintenance window or the rollout limit
    quorum              minAvailable of the PodDisruptionBudget
    missing_cluster_id  members whose PVC is not annotated with the cluster ID yet
    removal_cancelled   members whose PVC is annotated as removed, but which are staying
    relabel             pods whose voter label or certificates annotation must change
    """
    members, guard = plain(members), plain(guard or {})
    leader = None if blocking_fault(members) else next((member for member in members if member["leader"]), None)
    goal = _goal(members, spec, spec_valid, quota, guard)
    step = None if blocking_fault(members) or guard.get("wait") else next_step(members, goal)
    cluster_id = leader["cluster_id"] if leader else k8s_state["cluster_id"]
    bootstrapping = not (leader or k8s_state["bootstrapped"])
    if leader:
        kept = [member for member in members if member["listed"]]
    else:
        kept = [member for member in members if not member["foreign"] and (bootstrapping or member["has_resources"])]
    new_members = [member for member in kept if bootstrapping or (leader and not member["started"])]
    # A pod that is lost during a rollout comes back on its old template, until one member has shown that the new one
    # works. In an upgrade, that lasts until the point of no return.
    new_template_works = any(each["healthy"] and not each["outdated"] for each in members)
    template_verified = bootstrapping or (new_template_works and not goal.frozen and not goal.trial)
    restarted = step.member if step and step.action == "restart" else None
    is_stable = leader and not step and len(kept) == goal.size and all(each["healthy"] for each in kept)
    workloads = [
        {key: member[key] for key in ("index", "name", "statefulset")}
        | {
            "serves": not member["learner"] if leader else member["template_serves"] and not bootstrapping,
            "initial_cluster": _initial_cluster(kept) if member in new_members else JOINED,
            "updated": template_verified or member["updated"] or member in new_members or member is restarted,
            "needs_pvc": member in new_members and not member["has_pvc"],
        }
        for member in kept
    ]
    return {
        "step": _describe(step, members, leader) if step else {"action": None},
        "leader": leader and _target(leader),
        "cluster_id": BOOTSTRAPPING if bootstrapping else cluster_id,
        "next": max([k8s_state["next"], *(member["index"] + 1 for member in members)]),
        "workloads": workloads,
        "template_verified": template_verified,
        "rollout_waits": bool(
            leader and not guard.get("wait") and next_step(members, replace(goal, may_roll=True)) != step
        ),
        "quorum": quorum_of(sum(bool(each["serves"]) for each in workloads) + bool(step and step.action == "promote")),
        "missing_cluster_id": [
            member["name"] for member in kept if leader and member["has_pvc"] and member["pvc_cluster_id"] != cluster_id
        ],
        "removal_cancelled": [member["name"] for member in kept if member["removed"] and is_stable],
        "relabel": _relabel(kept, workloads, step, certificates),
    }


def _goal(members: list[Member], spec: Object, spec_valid: bool, quota: int, guard: Object) -> Goal:
    maintenance = spec["maintenance"]
    return Goal(
        size=spec["size"],
        frozen=not spec_valid or bool(members_on_wrong_version(members, guard.get("version") or spec["version"])),
        may_roll=guard.get("may_roll", True),
        trial=guard.get("trial", False),
        suspect=guard.get("suspect"),
        nospace="NOSPACE" in alarms(members),
        quota=quota,
        defragment_bytes=int(quantity(maintenance["defragmentAbove"])),
        defragment_waste=maintenance["defragmentWastePercent"] / 100,
    )


def _initial_cluster(members: list[Member]) -> str:
    return ",".join(f"{member['name']}={member['peer_url']}" for member in members)


def _relabel(kept: list[Member], workloads: list[Object], step: Step | None, certificates: str) -> list[Object]:
    """Returns the pods that must join or leave the client Service, or that must reload their certificates."""
    changes = []
    for member, workload in zip(kept, workloads, strict=True):
        leaves = bool(step and step.action == "remove" and step.member is member)
        serves = workload["serves"] and not member["bootstrapping"] and not leaves
        if member["uid"] and (serves, certificates) != (member["pod_serves"], member["certificates"]):
            changes.append({"name": member["name"], "serves": serves})
    return changes


def _describe(step: Step, members: list[Member], leader: Member | None) -> Object:
    """Returns the step as its task file needs it. `via` is the member that gets the request."""
    member = step.member or {}
    via = member if step.action in _SENT_TO_THE_MEMBER else leader
    facts = {
        key: member.get(key) for key in ("name", "statefulset", "id", "uid", "revision", "size", "node_down", "has_pvc")
    }
    serves, alone = (
        bool(member.get("healthy") and not member["bootstrapping"]),
        sum(each["listed"] for each in members) == 1,
    )
    how = {"via": via and _target(via), "outage": serves and alone, "evict": serves and not alone}
    return facts | how | {"action": step.action, "why": step.why}


def _target(member: Member) -> Member:
    """Returns a member in the form of the modules' `via` option."""
    return {key: member[key] for key in ("name", "ip", "id")}


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"etcd_plan": etcd_plan}
