"""What each of etcd's modules does to the modelled cluster, and whether that does harm."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from rolecall_tools.model_check.model import Effect
from rolecall_tools.model_check.stores.etcd.cluster import Cluster, Member, count, find, named

MOST_MEMBERS = 12


def judged(before: Cluster, after: Cluster, text: str, may_stop: bool = False) -> Effect[Cluster]:
    voters = count(len(after.voters), "voter")
    if before.can_regain_quorum and not after.can_regain_quorum:
        left = sum(voter.can_return for voter in after.voters)
        return Effect(after, text, f"etcd has lost its quorum for good: {left} of {voters} can run again.")
    if before.has_quorum and not (after.has_quorum or may_stop):
        running = sum(voter.runs for voter in after.voters)
        return Effect(after, text, f"etcd has lost its quorum, with {running} of {voters} running.")
    if before.corrupt and after != before:
        return Effect(after, text, "A member is changed before a person has found out whose data is corrupt.")
    return Effect(after, text)


def _can_agree(state: Cluster, arguments: Mapping[str, Any]) -> bool:
    """Whether etcd can take a request that needs a quorum."""
    return bool(arguments["via"]) and state.has_quorum


def apply(state: Cluster, variable: Callable[[str], Any]) -> Effect[Cluster]:
    """restart_pod.yml applies a member's StatefulSet with the desired template. Other manifests change nothing here."""
    updated = variable("__etcd_cluster_members_to_update")
    for workload in updated if isinstance(updated, list) else ():
        state = state.changed(named(state, workload["name"]), statefulset=state.template)
    return Effect(state)


def add_learner(state: Cluster, arguments: Mapping[str, Any]) -> Effect[Cluster]:
    if not _can_agree(state, arguments) or any(member.listed and member.learner for member in state.members):
        return Effect(state)  # etcd admits one learner
    new = Member(state.next_index, None, None, "none", learner=True, started=False, runs=False)
    after = replace(state, next_index=state.next_index + 1).having([*state.members, new])
    harm = f"The cluster has grown beyond {MOST_MEMBERS} members." if len(after.members) > MOST_MEMBERS else ""
    return Effect(after, f"adds {new.name} as a learner", harm)


def promote(state: Cluster, arguments: Mapping[str, Any]) -> Effect[Cluster]:
    member = named(state, arguments["id"])
    if not (_can_agree(state, arguments) and member.started):
        return Effect(state)  # etcd promotes no learner that has none of the log
    return judged(state, state.changed(member, learner=False), f"promotes {member.name}")


def remove(state: Cluster, arguments: Mapping[str, Any]) -> Effect[Cluster]:
    member = named(state, arguments["id"])
    if not _can_agree(state, arguments):
        return Effect(state)
    return judged(state, state.changed(member, listed=False, learner=False), f"removes {member.name} from etcd")


def discard(state: Cluster, arguments: Mapping[str, Any]) -> Effect[Cluster]:
    if not (member := find(state, arguments["name"])):
        return Effect(state)
    after = state.changed(member, statefulset=None, pod=None, pvc="none")
    return judged(state, after, f"deletes the StatefulSet and PVC of {member.name}")


def move_leader(state: Cluster, arguments: Mapping[str, Any]) -> Effect[Cluster]:
    member = named(state, arguments["id"])
    if not (_can_agree(state, arguments) and member.runs and not member.learner):
        return Effect(state)
    members = [replace(each, leader=each is member) for each in state.members]
    return judged(state, state.having(members), f"makes {member.name} the leader")


def compact(state: Cluster, arguments: Mapping[str, Any]) -> Effect[Cluster]:
    if not _can_agree(state, arguments):
        return Effect(state)
    members = [replace(each, space="compacted") if each.space == "full" else each for each in state.members]
    return Effect(state.having(members), "compacts the history")


def defragment(state: Cluster, arguments: Mapping[str, Any]) -> Effect[Cluster]:
    """The member does not answer while it defragments, so the others must have a quorum."""
    member = named(state, arguments["via"]["name"])
    if not member.runs:
        return Effect(state)
    text = f"defragments {member.name}, which serves nothing meanwhile"
    meanwhile = judged(state, state.changed(member, runs=False), text, may_stop=len(state.voters) == 1)
    return replace(meanwhile, state=state.changed(member, space="full" if member.space == "full" else "free"))


def disarm(state: Cluster, arguments: Mapping[str, Any]) -> Effect[Cluster]:
    if not _can_agree(state, arguments):
        return Effect(state)
    is_full = any(voter.space in ("full", "compacted") for voter in state.voters)
    text = "disarms NOSPACE, which etcd raises again" if is_full else "disarms NOSPACE"
    return Effect(replace(state, out_of_space=state.out_of_space and is_full), text)
