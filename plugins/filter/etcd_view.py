"""Builds `etcd`, the facts that the conditions in roles/etcd_cluster/tasks/main.yml read. It chooses no step."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Annotated, Any, TypedDict, cast

from ..module_utils.etcd.summary import is_fragmented
from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..plugin_utils.etcd import members as groups
from ..plugin_utils.etcd.diagnosis import alarms, blocking_fault, members_on_wrong_version
from ..plugin_utils.etcd.members import Member, quorum_of
from ..plugin_utils.quantities import quantity

FULL = 0.9  # of the quota. Above this, a disarmed NOSPACE alarm would be raised again at once.


class MemberView(TypedDict):
    name: Annotated[str, "The name of the member and of its pod."]
    id: Annotated[str | None, "etcd's ID for it, in hexadecimal."]
    ip: Annotated[str | None, "The IP address of its pod, if that runs."]
    uid: Annotated[str | None, "The UID of its pod, if it has one."]
    node: Annotated[str | None, "The Kubernetes node of its pod or its volume."]
    node_down: Annotated[bool, "That node is missing or not ready."]
    cordoned: Annotated[str | None, "The name of that node, if it is known to be cordoned."]
    pinned: Annotated[bool, "Its volume is tied to that cordoned node, so a new pod could not start."]
    zone: Annotated[str | None, "The zone of that node."]
    leader: Annotated[bool, "It leads, and has just shown that it has a quorum."]
    learner: Annotated[bool, "It has no vote yet."]
    healthy: Annotated[bool, "It has just served a linearizable read."]
    ready: Annotated[bool, "Its pod is ready."]
    outdated: Annotated[bool, "Its pod must restart to get the desired pod template or CAs."]
    dead: Annotated[str | None, "Kubernetes' evidence that it will not come back, such as 'its PVC is gone'."]
    has_pvc: Annotated[bool, "Its PVC exists."]
    pvc_deleted: Annotated[bool, "Its PVC is being deleted, so its data lasts only as long as its pod."]
    leaving: Annotated[bool, "Its PVC is being deleted or is annotated with rolecall.dev/replace."]
    version: Annotated[str | None, "The etcd version that it runs."]
    revision: Annotated[int | None, "Its latest revision."]
    size: Annotated[int | None, "The size of its database, in bytes."]


Members = list[MemberView]


class UpgradeView(TypedDict):
    phase: Annotated[str | None, "As in status.upgrade."]
    phase_changed: Annotated[bool, "The phase or its pod template is new in this run, and is not stored yet."]
    backup: Annotated[str | None, "The name of the EtcdBackup that the upgrade needs, until it exists."]
    failed_members: Annotated[Members, "The member that failed on the new version, while all others serve."]


class RestoreView(TypedDict):
    requested: Annotated[bool, "spec.restoreFrom or an EtcdRestore asks for a restore that the spec allows."]
    awaited: Annotated[bool, "The cluster is new, and must not start before spec.restoreFrom is restored."]
    grown: Annotated[bool, "The restored cluster has its full size and is healthy, and no other restore waits."]
    volumes_gone: Annotated[bool, "For the whole grace period, too few volumes have been left for a quorum."]
    needs_cleanup: Annotated[bool, "A restore has been cancelled or rejected, and has left a PVC or no record."]


class EtcdView(TypedDict):
    has_quorum: Annotated[bool, "A leader has just served a linearizable read."]
    needs_person: Annotated[bool, "The CORRUPT alarm is raised, or etcd's member list and the PVCs disagree."]
    all_voters_healthy: Annotated[bool, "There is a quorum, and every voter is healthy."]
    is_stable: Annotated[bool, "Every voter is healthy and ready, and there is no learner."]
    can_spare_a_voter: Annotated[bool, "A quorum is left if any one voter stops. False with one or two voters."]
    is_single: Annotated[bool, "There is one voter, and the spec asks for one. Any restart is then an outage."]
    size: Annotated[int, "The number of members that etcd lists, without those that are `leaving`."]
    wanted_size: Annotated[int, "spec.size, or the previous size while a hook blocks the change."]
    next_index: Annotated[int, "The number in the name of the next new member."]
    leader: Annotated[MemberView | None, "The leader. Null without a quorum, or while a person is needed."]
    next_leader: Annotated[MemberView | None, "The follower that is best suited to take over."]
    failover_groups: Annotated[
        list[Object], "One entry, with the names of the `leader`, the `members`, and the `candidates` to take over."
    ]
    requested_leaders: Annotated[Members, "The candidate that the annotation rolecall.dev/failover asks for."]
    members: Annotated[Members, "All members that etcd or Kubernetes knows."]
    voters: Annotated[Members, "The members with a vote. Empty without a quorum."]
    learners: Annotated[Members, "The members without a vote."]
    caught_up_learners: Annotated[Members, "The learners that have applied almost all that the leader has."]
    lost_members: Annotated[Members, "Kubernetes shows that they will not come back, and the leader has lost them."]
    movable_members: Annotated[
        Members,
        "They are Pending because their volume is tied to a cordoned node. Another node has room for a new member, and "
        "all other voters serve.",
    ]
    leader_is_drained: Annotated[
        bool, "There is a movable member, and the leader is on a cordoned node while `next_leader` is not."
    ]
    crowded_followers: Annotated[Members, "The followers on a node whose loss would cost the quorum, newest first."]
    free_nodes: Annotated[
        list[str], "The nodes that have no member and would take one. Empty unless a drain has moved a member."
    ]
    broken_members: Annotated[Members, "They cannot run, and a restart would give them a newer pod template."]
    idle_members: Annotated[Members, "They serve no clients: first the learners, then the voters that are down."]
    surplus_voters: Annotated[Members, "The voters beyond the wanted size, the best one to remove first."]
    removed_members: Annotated[Members, "etcd no longer lists them, but they still have a StatefulSet or a PVC."]
    members_marked_removed: Annotated[Members, "Their removal was begun, but etcd still lists them."]
    outdated_voters: Annotated[Members, "They are outdated or `kubectl rollout restart` asked for it, the leader last."]
    spec_is_usable: Annotated[bool, "The spec is valid, and its image has the etcd version that it names."]
    may_roll: Annotated[bool, "The maintenance window and --max-rolling allow restarts, or an upgrade has begun."]
    out_of_space: Annotated[bool, "The NOSPACE alarm is raised, so etcd refuses writes."]
    full_voters: Annotated[Members, "Their database takes 90% of the quota or more."]
    reclaimable_voters: Annotated[Members, "Full voters not compacted since the last write, the leader last."]
    fragmented_voters: Annotated[Members, "They exceed the limits in spec.maintenance, the leader last."]
    auth_differs: Annotated[bool, "Authentication or root's password is not as the valid spec asks."]
    upgrade: Annotated[UpgradeView, "The state of a change of spec.version."]
    restore: Annotated[RestoreView, "The state of a restore."]


def etcd_view(members: list[Member], spec: Object, facts: Object) -> EtcdView:
    """Returns the facts about an etcd cluster that its runbook decides by, known there as `etcd`.

    `members` are from etcd_members. `facts` has `spec_valid`, the `quota` in bytes, the `wanted_size`, the number of
    the `next` member, `free_nodes`, `auth_differs` and `failover_to`. Its `upgrade` is from etcd_upgrade, and its
    `restore` is the key `view` of what etcd_restore returns.
    """
    members, facts = plain(members), plain(facts)
    upgrade, wanted_size = facts["upgrade"], facts["wanted_size"]
    listed = [member for member in members if member["listed"]]
    voters = [member for member in listed if not member["learner"]]
    learners = [member for member in listed if member["learner"]]
    leader = next((voter for voter in voters if voter["leader"]), None)
    successor = groups.next_leader(voters)
    candidates = [each for each in groups.successors(voters) if each["ready"] and not each["leaving"]]
    needs_person = bool(blocking_fault(members))
    all_healthy = bool(leader) and all(voter["healthy"] for voter in voters)
    # A member that is leaving does not count, so its replacement joins before it is removed.
    size = sum(not member["leaving"] for member in listed)
    surplus = max(len(voters) - wanted_size, 0) if size >= wanted_size else 0
    movable = groups.movable(listed)
    outdated = [voter for voter in groups.leader_last(voters) if groups.needs_restart(voter) and voter["restartable"]]
    full = [voter for voter in voters if (voter["size"] or 0) >= FULL * facts["quota"]]
    return {
        "has_quorum": bool(leader),
        "needs_person": needs_person,
        "all_voters_healthy": all_healthy,
        "is_stable": all_healthy and all(voter["ready"] for voter in voters) and not learners,
        "can_spare_a_voter": sum(voter["healthy"] for voter in voters) > quorum_of(len(voters)),
        "is_single": len(voters) == wanted_size == 1,
        "size": size,
        "wanted_size": wanted_size,
        "next_index": max([facts["next"], *(member["index"] + 1 for member in members)]),
        "leader": _view(leader) if leader and not needs_person else None,
        "next_leader": _view(successor) if successor else None,
        "failover_groups": [
            {
                "leader": leader["name"] if leader else None,
                "members": [member["name"] for member in members],
                "candidates": [member["name"] for member in candidates],
            }
        ],
        "requested_leaders": _views(each for each in candidates if each["name"] in facts.get("failover_to", [])),
        "members": _views(members),
        "voters": _views(voters),
        "learners": _views(learners),
        "caught_up_learners": _views(each for each in learners if each["caught_up"]),
        "lost_members": _views(groups.lost(listed, upgrade["trial"])),
        "movable_members": _views(movable),
        "leader_is_drained": bool(
            movable and leader and leader["cordoned"] and successor and not successor["cordoned"]
        ),
        "crowded_followers": _views(each for each in reversed(groups.crowded_node(voters)) if not each["leader"]),
        "free_nodes": facts.get("free_nodes", []),
        "broken_members": _views(groups.broken(listed if leader else members)),
        "idle_members": _views(groups.idle(listed)),
        "surplus_voters": _views(groups.in_removal_order(voters)[:surplus]),
        "removed_members": _views(each for each in members if leader and not each["listed"] and each["has_resources"]),
        "members_marked_removed": _views(each for each in listed if each["removed"]),
        "outdated_voters": _views(outdated),
        "spec_is_usable": facts["spec_valid"] and not members_on_wrong_version(members, upgrade["version"]),
        "may_roll": upgrade["may_roll"],
        "out_of_space": "NOSPACE" in alarms(members),
        "full_voters": _views(full),
        "reclaimable_voters": _views(v for v in groups.leader_last(full) if v["reclaimed_at"] != v["revision"]),
        "fragmented_voters": _views(groups.leader_last(_fragmented(voters, spec["maintenance"]))),
        "auth_differs": facts["auth_differs"],
        "upgrade": {
            "phase": upgrade["state"].get("phase"),
            "phase_changed": upgrade["state_changed"],
            "backup": upgrade["backup"],
            "failed_members": _views(groups.failed_upgrade(members, upgrade["suspect"])),
        },
        "restore": facts["restore"],
    }


def _fragmented(voters: list[Member], settings: Object) -> list[Member]:
    limits = int(quantity(settings["defragmentAbove"])), settings["defragmentWastePercent"]
    return [voter for voter in voters if voter["answered"] and is_fragmented(voter, *limits)]


def _view(member: Member) -> MemberView:
    return cast(MemberView, {key: member[key] for key in MemberView.__annotations__})


def _views(members: Iterable[Member]) -> Members:
    return [_view(member) for member in members]


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"etcd_view": etcd_view}
