"""What a run of the etcd role does: the objects that must exist, and the one step that is safe now."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..plugin_utils.etcd.diagnosis import alarms, hazard, of_another_version
from ..plugin_utils.etcd.steps import Goal, Member, Step, next_step, quorum_of
from ..plugin_utils.quantities import quantity
from .etcd_members import FOUNDING

# etcd reads its initial cluster only on an empty volume, and fails if that does not name it. Every member that has
# ever started gets this one, so that it can neither found a cluster nor return under its ID with nothing.
JOINED = "has-joined=http://nowhere.invalid:2380"
_SENT_TO_THE_MEMBER = ("defragment", "reclaim")


def etcd_plan(
    members: list[Member],
    roster: Object,
    spec: Object,
    accepted: bool,
    quota: int,
    certificates: str,
    guard: Object | None = None,
) -> Object:
    """`certificates` is a checksum of those that the pods should have. `guard` is from etcd_upgrade."""
    members, guard = plain(members), plain(guard or {})
    leader = None if hazard(members) else next((member for member in members if member["leader"]), None)
    goal = _goal(members, spec, accepted, quota, guard)
    step = None if hazard(members) or guard.get("wait") else next_step(members, goal)
    cluster_id = leader["cluster_id"] if leader else roster["cluster_id"]
    founding = not (leader or roster["founded"])
    if leader:
        kept = [member for member in members if member["listed"]]
    else:
        kept = [member for member in members if not member["foreign"] and (founding or member["leftover"])]
    newcomers = [member for member in kept if founding or (leader and not member["started"])]
    # A pod that is lost during a roll comes back as it was, until one member has shown that the new pod works.
    # In an upgrade, until there is no way back.
    shown = any(each["healthy"] and not each["outdated"] for each in members)
    proven = founding or (shown and not goal.frozen and not goal.trial)
    restarted = step.member if step and step.action == "restart" else None
    is_at_rest = leader and not step and len(kept) == goal.size and all(each["healthy"] for each in kept)
    workloads = [
        {key: member[key] for key in ("index", "name", "statefulset")}
        | {
            "serves": not member["learner"] if leader else member["served"] and not founding,
            "initial_cluster": _initial_cluster(kept) if member in newcomers else JOINED,
            "updated": proven or member["updated"] or member in newcomers or member is restarted,
            "needs_claim": member in newcomers and not member["has_claim"],
        }
        for member in kept
    ]
    return {
        "step": _describe(step, members, leader) if step else {"action": None},
        "leader": leader and _target(leader),
        "cluster_id": FOUNDING if founding else cluster_id,
        "next": max([roster["next"], *(member["index"] + 1 for member in members)]),
        "workloads": workloads,
        "proven": proven,
        "roll_waits": bool(
            leader and not guard.get("wait") and next_step(members, replace(goal, may_roll=True)) != step
        ),
        "quorum": quorum_of(sum(bool(each["serves"]) for each in workloads) + bool(step and step.action == "promote")),
        "unsealed": [
            member["name"] for member in kept if leader and member["has_claim"] and member["claim_mark"] != cluster_id
        ],
        "spared": [member["name"] for member in kept if member["removed"] and is_at_rest],
        "relabel": _relabel(kept, workloads, step, certificates),
    }


def _goal(members: list[Member], spec: Object, accepted: bool, quota: int, guard: Object) -> Goal:
    maintenance = spec["maintenance"]
    return Goal(
        size=spec["size"],
        frozen=not accepted or bool(of_another_version(members, guard.get("version") or spec["version"])),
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
    """The running pods whose place in the client Service, or whose certificates, must change."""
    changes = []
    for member, workload in zip(kept, workloads, strict=True):
        leaves = bool(step and step.action == "remove" and step.member is member)
        serves = workload["serves"] and not member["founding"] and not leaves
        if member["uid"] and (serves, certificates) != (member["pod_serves"], member["certificates"]):
            changes.append({"name": member["name"], "serves": serves})
    return changes


def _describe(step: Step, members: list[Member], leader: Member | None) -> Object:
    member = step.member or {}
    via = member if step.action in _SENT_TO_THE_MEMBER else leader
    facts = {
        key: member.get(key)
        for key in ("name", "statefulset", "id", "uid", "revision", "size", "host_down", "has_claim")
    }
    serves, alone = bool(member.get("healthy") and not member["founding"]), sum(each["listed"] for each in members) == 1
    how = {"via": via and _target(via), "outage": serves and alone, "evict": serves and not alone}
    return facts | how | {"action": step.action, "why": step.why}


def _target(member: Member) -> Member:
    return {key: member[key] for key in ("name", "ip", "id")}


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"etcd_plan": etcd_plan}
