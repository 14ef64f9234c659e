"""What is wrong with an etcd cluster, most urgent first."""

from __future__ import annotations

from collections.abc import Iterator

from ...module_utils.findings import LATER, SOON, Finding, name_list
from .steps import Member, quorum_of


def alarms(members: list[Member]) -> dict[str, list[str]]:
    """The members that have raised each alarm."""
    names = {member["id"]: member["name"] for member in members}
    raised: dict[str, set[str]] = {}
    for entry in (entry for member in members for entry in member["alarms"]):
        raised.setdefault(entry["alarm"], set()).add(names.get(entry["id"]) or "the cluster")
    return {alarm: sorted(found) for alarm, found in raised.items()}


def hazard(members: list[Member]) -> Finding | None:
    """While there is one, nothing is changed."""
    if corrupt := alarms(members).get("CORRUPT"):
        message = (
            f"The alarm CORRUPT names {name_list(corrupt)}, and etcd takes no writes. Compare "
            "`etcdctl endpoint hashkv` of all members, remove the one that differs with `etcdctl member remove`, "
            "delete its claim, and run "
            "`etcdctl alarm disarm`."
        )
        return Finding("Corrupt", message, stalled=True, requeue_after=LATER)
    if foreign := [member["name"] for member in members if member["foreign"]]:
        message = (
            f"Added or removed by hand, or on a volume of another cluster or of another time: {name_list(foreign)}. "
            "Nothing is changed. Compare `etcdctl endpoint status` of all pods, "
            "then remove the member or claim that is wrong."
        )
        return Finding("ForeignMember", message, stalled=True, requeue_after=LATER)
    return None


def of_another_version(members: list[Member], version: str) -> list[Member]:
    """Up-to-date pods whose image is not the minor version that the spec names."""
    minor = version.rpartition(".")[0] + "."
    return [
        each for each in members if each["answered"] and not each["outdated"] and not each["version"].startswith(minor)
    ]


def troubles(members: list[Member], formed: bool, version: str) -> Iterator[Finding]:
    if refusing := [member["name"] for member in members if member["login_refused"]]:
        message = (
            f"{refusing[0]} refuses the operator's password. Restore the cluster's system Secret, or as root give "
            "the user rolecall-operator the role root and the password that it holds now."
        )
        yield Finding("LoginRefused", message, stalled=True, requeue_after=LATER)
    if not any(member["leader"] for member in members):
        yield _without_leader(members, formed)
    for member in of_another_version(members, version):
        message = f"{member['name']} runs {member['version']}, not {version}. Correct spec.image."
        yield Finding("RolloutStuck", message, stalled=True)
    listed = [member for member in members if member["listed"]]
    for member in listed:
        # The others turn a new pod away until its name resolves, so its first starts may fail.
        if member["learner"] and member["crashed"] and member["restarts"] < 3:
            continue
        if member["failing"] and member["learner"]:
            yield Finding(
                "JoinStuck", f"The learner {state(member)}. It has no vote, and the others serve.", True, LATER
            )
        elif member["failing"] and not member["outdated"] and any(other["outdated"] for other in listed):
            message = f"{state(member)}. No other member is restarted. Correct the spec, or put it back."
            yield Finding("RolloutStuck", message, True, LATER)
    for member in listed:
        if not member["learner"] and not member["healthy"]:
            reason = "MemberUnreachable" if member["connected"] and member["ready"] else "MemberDown"
            reason = "MemberBusy" if _is_busy(member) else reason
            stuck = member["overdue"] and not (member["dead"] or member["host_down"] or member["connected"])
            advice = " If it will not be back, delete its claim and its pod to have it replaced." if stuck else ""
            yield Finding(reason, f"{state(member)}. The others have a quorum.{advice}", stuck, _poll([member]))
    for member in listed:
        if member["learner"]:
            yield Finding("Joining", f"The learner {state(member)}.", requeue_after=_poll([member]))
    if unready := [member["name"] for member in listed if not member["ready"]]:
        yield Finding("WaitingForPods", f"Not ready yet: {name_list(unready)}.", requeue_after=LATER)


def _without_leader(members: list[Member], formed: bool) -> Finding:
    unwell = sorted((member for member in members if not member["healthy"]), key=lambda member: member["answered"])
    details = "; ".join(map(state, unwell[:3]))
    if not unwell:
        return Finding("Electing", "The leader has just changed.", requeue_after=SOON)
    if not formed:
        return Finding("Bootstrapping", f"{details}.", any(member["failing"] for member in unwell), _poll(unwell))
    if all(member["outdated"] and "SSL" in (member["error"] or "") for member in members):
        message = (
            f"The old certificates lapsed before the members had loaded the new authority. Delete all pods: {details}."
        )
        return Finding("CertificateRefused", message, True, LATER)
    if all(member["ip"] and member["alive"] for member in unwell) and (busy := list(filter(_is_busy, unwell))):
        message = (
            f"{'; '.join(map(state, busy[:3]))}. Clients may have to wait. The operator restarts nothing for this."
        )
        return Finding("MemberBusy", message, requeue_after=_poll(unwell))
    if len(unwell) < len(members) or is_out_of_sight(members):
        message = f"The operator cannot ask a leader, and changes nothing: {details}."
        return Finding("MemberUnreachable", message, requeue_after=_poll(unwell))
    usable = sum(member["has_claim"] and not (member["dead"] and not member["lost"]) for member in members)
    if usable < quorum_of(len(members)):
        advice = "Too few volumes are left for a quorum. Bring them back, or create an EtcdRestore"
        if any(member["damaged"] for member in members):
            advice += " of a backup or of a snapshot of an undamaged member"
        return Finding("QuorumLost", f"{advice}. Nothing is deleted: {details}.", True, LATER)
    advice = f"Bring back {quorum_of(len(members))} of the {len(members)} members on their volumes"
    stalled = any(member["failing"] or member["lost"] for member in unwell)
    return Finding(
        "QuorumLost", f"There is no quorum. {advice}. Nothing is deleted: {details}.", stalled, _poll(unwell)
    )


def _is_busy(member: Member) -> bool:
    """A member that starts without a quorum is silent too, and has never been ready."""
    return bool(member["busy"] and member["has_been_ready"] and not member["host_down"])


def is_out_of_sight(members: list[Member]) -> bool:
    """The kubelets say that it serves, and the operator cannot see that it does not."""
    return any(member["ready"] for member in members) and not any(member["answered"] for member in members)


def state(member: Member) -> str:
    if member["host_down"]:
        return f"{member['name']} is on {member['host']}, which is not ready"
    if member["dead"]:
        return f"{member['name']} is down, as {member['dead']}"
    if member["waiting"] and member.get("starved"):
        return f"{member['name']} has run out of disk space, memory or open files (see kubectl logs)"
    if member["waiting"]:
        return f"{member['name']} {member['waiting']}"
    if _is_busy(member):
        return f"{member['name']} is busy ({member['error'].removeprefix(member['name'] + ': ')})"
    if member["error"]:
        return f"{member['name']} does not serve ({member['error'].removeprefix(member['name'] + ': ')})"
    return f"{member['name']} is catching up"


def _poll(members: list[Member]) -> str:
    """A pod that changes wakes the resource. Raft does not, and nor does the end of the grace time."""
    return (
        SOON if any(member["ip"] and not member["overdue"] and not member["host_down"] for member in members) else "5s"
    )
