"""Decides whether an action on an etcd member would cost the quorum or the last copy of the data.

Each function returns a Refusal, or None if the action is safe. They judge only by what survey.py has just seen, so a
wrong condition or argument in a runbook cannot get past them.
"""

from __future__ import annotations

from dataclasses import dataclass

from ..findings import name_list
from ..kube.pods import Object, annotations_of, keeps_data
from ..refusals import Refusal

CLUSTER_ID = "rolecall.dev/cluster-id"
REMOVED = "rolecall.dev/removed"


@dataclass(frozen=True)
class Seen:
    """A member, as it was seen a moment ago. A terminating pod neither answers nor serves, as it is about to stop."""

    name: str
    id: str | None = None  # None if no leader lists it
    voter: bool = False  # False for all members if there is no leader to say so
    answers: bool = False  # it reported its status, under the ID that the leader lists
    serves: bool = False  # it also answered a linearizable read
    connected: bool | None = None  # the leader has a connection to it. None if that is not known
    ready: bool = False  # its pod is ready
    keeps_data: bool = True  # its PVC will outlast its pod
    pvc_deleted: bool = False  # its PVC has data only until its pod ends


def refuse_restart(members: list[Seen], name: str) -> Refusal | None:
    """A cluster's only voter may restart, since there is no other way to change its pod."""
    member = next(each for each in members if each.name == name)
    others = _other_voters(members, member)
    if member.pvc_deleted and not any(other.serves for other in others):
        return Refusal(f"the PVC of {name} is being deleted, and no other member is seen to have its data")
    if member.voter:
        return _refuse_pause(member, others)
    if not others and (member.ready or member.serves):
        return Refusal(f"{name} may be serving clients, and no leader has answered to say whether it can be spared")
    return None


def must_evict(members: list[Seen], name: str) -> bool:
    """Whether a restart must be an eviction. The PodDisruptionBudget would never let the only voter go."""
    member = next(each for each in members if each.name == name)
    return member.serves and bool(_other_voters(members, member))


def refuse_defragmentation(members: list[Seen], member_id: str) -> Refusal | None:
    member = _with_id(members, member_id)
    return _refuse_pause(member, _other_voters(members, member)) if member else _unlisted(member_id)


def refuse_removal(members: list[Seen], member_id: str) -> Refusal | None:
    """A removal cannot be undone, so a voter that serves must stay while any other is down."""
    member = _with_id(members, member_id)
    if not member or not member.voter or _is_down(member):
        return None
    others = _other_voters(members, member)
    if _not_serving(others) and (member.serves or _serving(others) < _quorum(len(others))):
        return Refusal(f"{member.name} is needed for the quorum while these do not serve: {_not_serving(others)}")
    if member.keeps_data and not any(other.keeps_data for other in others):
        return Refusal(f"{member.name} has the only PVC that is not being deleted")
    return None


def refuse_promotion(members: list[Seen], member_id: str) -> Refusal | None:
    """etcd checks only that the learner had caught up, which is still true of one that has just stopped."""
    if not (learner := _with_id(members, member_id)):
        return _unlisted(member_id)
    if not learner.answers or learner.connected is False:
        return Refusal(f"the learner {learner.name} does not answer, and as a voter it would count towards the quorum")
    return None


def refuse_leader_move(members: list[Seen], member_id: str) -> Refusal | None:
    if not (successor := _with_id(members, member_id)):
        return _unlisted(member_id)
    if not (successor.voter and successor.serves):
        return Refusal(f"{successor.name} cannot lead, because it is not a voter that serves")
    return None


def refuse_discard(name: str, pvc: Object | None, via: str, listed: list[str], cluster_id: str) -> Refusal | None:
    """`listed` has the names of the members that `via`, which has a quorum, lists."""
    if name.rpartition("-etcd-")[0] != via.rpartition("-etcd-")[0] or not name.endswith("-0"):
        return Refusal(f"name: {name} is not a member's pod in the cluster of {via}", permanent=True)
    if name in listed:
        return Refusal(f"{name} is still a member. Remove it with etcd_remove_member first", permanent=True)
    if not (pvc and keeps_data(pvc)):
        return None
    # If the leader was reset to an older state, a volume that it does not list may have the newest data.
    annotations = annotations_of(pvc)
    if REMOVED not in annotations:
        why = f"it lacks the annotation {REMOVED}, so the operator did not remove this member"
    elif annotations.get(CLUSTER_ID, "founding") not in (cluster_id, "founding", ""):
        why = f"it has the data of cluster {annotations[CLUSTER_ID]}, and {via} is in cluster {cluster_id}"
    else:
        return None
    return Refusal(f"PVC data-{name} is kept: {why}. If its data is not needed, delete the PVC", permanent=True)


def _refuse_pause(member: Seen, others: list[Seen]) -> Refusal | None:
    """Refuses to interrupt a voter that the quorum may depend on."""
    if not others or _is_down(member) or _serving(others) >= _quorum(len(others) + 1):
        return None
    if down := _not_serving(others):
        return Refusal(f"{member.name} is needed for the quorum while these do not serve: {down}")
    return Refusal(f"{member.name} is needed for the quorum, because the cluster has only two voters")


def _is_down(member: Seen) -> bool:
    """Whether the leader has its quorum without the member. That the operator cannot reach it proves nothing."""
    return not member.serves and member.connected is False


def _other_voters(members: list[Seen], member: Seen) -> list[Seen]:
    return [other for other in members if other.voter and other is not member]


def _with_id(members: list[Seen], member_id: str) -> Seen | None:
    return next((member for member in members if member.id == member_id), None)


def _unlisted(member_id: str) -> Refusal:
    return Refusal(f"etcd lists no member with the ID {member_id}", permanent=True)


def _serving(voters: list[Seen]) -> int:
    return sum(voter.serves for voter in voters)


def _not_serving(voters: list[Seen]) -> str:
    return name_list(voter.name for voter in voters if not voter.serves)


def _quorum(voters: int) -> int:
    return voters // 2 + 1
