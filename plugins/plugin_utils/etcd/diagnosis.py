"""Finds what is wrong with an etcd cluster, and words it for the Ready condition."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from ...module_utils.findings import LATER, SOON, Finding, name_list
from .. import cordons
from .members import Member, quorum_of

_LOGIN_ADVICE = "With spec.auth, add `--user root` to each etcdctl command."


@dataclass(frozen=True)
class Context:
    """What the findings need to know about the EtcdCluster."""

    name: str
    namespace: str
    version: str  # that the members should run now
    size: int
    last_backup: dict[str, str] | None  # the `name` and `time` of its latest completed EtcdBackup
    has_auth: bool

    @property
    def kubectl(self) -> str:
        return f"kubectl -n {self.namespace}"

    @property
    def selector(self) -> str:
        """Selects the members' pods and PVCs."""
        labels = {"name": "etcd-cluster", "instance": self.name, "component": "server"}
        return ",".join(f"app.kubernetes.io/{key}={value}" for key, value in labels.items())


def alarms(members: list[Member]) -> dict[str, list[str]]:
    """Returns, for each active alarm, the names of the members that raised it."""
    names = {member["id"]: member["name"] for member in members}
    raised: dict[str, set[str]] = {}
    for entry in (entry for member in members for entry in member["alarms"]):
        raised.setdefault(entry["alarm"], set()).add(names.get(entry["id"]) or "the cluster")
    return {alarm: sorted(found) for alarm, found in raised.items()}


def blocking_fault(members: list[Member]) -> Finding | None:
    """Returns a fault that a person must resolve, or None. While there is one, the role takes no step."""
    if corrupt := alarms(members).get("CORRUPT"):
        message = (
            f"etcd refuses writes: the alarm CORRUPT names {name_list(corrupt)}. The operator changes no member. "
            "Run `etcdctl endpoint hashkv --cluster` in a pod to find the member whose data differs. Then remove "
            "that member with `etcdctl member remove ID`, delete that member's PVC, and run `etcdctl alarm disarm`. "
            + _LOGIN_ADVICE
        )
        return Finding("Corrupt", message, stalled=True, requeue_after=LATER)
    if foreign := [member["name"] for member in members if member["foreign"]]:
        message = (
            f"etcd's member list and the PVCs disagree about: {name_list(foreign)}. Either a member was added or "
            "removed by hand, or a volume holds another cluster's data or an older copy. The operator heals and "
            "changes no member until this is resolved. Back up the volumes first, because one that is named here may "
            "have the newest data. Run `etcdctl endpoint status -w json` in each pod, and compare the cluster IDs and "
            "revisions. Then remove a member that was added by hand with `etcdctl member remove ID`, or delete the PVC "
            "that holds another cluster's data or data that you no longer need. " + _LOGIN_ADVICE
        )
        return Finding("ForeignMember", message, stalled=True, requeue_after=LATER)
    return None


def members_on_wrong_version(members: list[Member], version: str) -> list[Member]:
    """Returns the members that have the desired pod, but whose image holds another minor version than `version`."""
    minor = version.rpartition(".")[0] + "."
    return [
        each for each in members if each["answered"] and not each["outdated"] and not each["version"].startswith(minor)
    ]


def diagnose(members: list[Member], formed: bool, context: Context) -> Iterator[Finding]:
    """Yields what is wrong with the members, most urgent first."""
    if refusing := [member["name"] for member in members if member["login_refused"]]:
        message = (
            f"{refusing[0]} refuses the operator's password, so the operator cannot manage it. This does not affect "
            f"clients, which have their own logins. If Secret {context.name}-etcd-system was changed, restore its "
            "earlier content. Otherwise run `etcdctl --user root user passwd rolecall-operator` in a pod (`user add` "
            "if that user is gone), and set the password to the Secret's operator-password. Then run "
            "`etcdctl --user root user grant-role rolecall-operator root`."
        )
        yield Finding("LoginRefused", message, stalled=True, requeue_after=LATER)
    if not any(member["leader"] for member in members):
        yield _without_leader(members, formed, context)
    for member in members_on_wrong_version(members, context.version):
        message = f"{member['name']} runs {member['version']}, not {context.version}. Correct spec.image."
        yield Finding("RolloutStuck", message, stalled=True)
    listed = [member for member in members if member["listed"]]
    if not formed and (unstarted := [each for each in listed if not (each["started"] or each["learner"])]):
        yield _bootstrapping(unstarted, "Clients are admitted once every member has started.")
    yield from (cordons.nowhere_to_go(member["name"], member) for member in listed if member["obstacle"])
    for member in listed:
        # The other members reject a new pod until its DNS name resolves, so its first starts may fail.
        if member["learner"] and member["crashed"] and member["restarts"] < 3:
            continue
        if member["failing"] and member["learner"]:
            message = f"The learner {describe_member(member)}. It has no vote, so the other members keep serving."
            yield Finding("JoinStuck", message, stalled=True, requeue_after=LATER)
        elif member["failing"] and not member["outdated"] and any(other["outdated"] for other in listed):
            message = (
                f"{describe_member(member)}. No other member is restarted. Correct the spec, or undo your last change "
                "to it."
            )
            yield Finding("RolloutStuck", message, stalled=True, requeue_after=LATER)
    for member in listed:
        if not (member["learner"] or member["healthy"] or member["stranded"]):
            yield _unhealthy_voter(member, context)
    for member in (member for member in listed if member["stranded"]):
        message = f"{describe_member(member)}. It is replaced on another node once all other voters serve."
        yield Finding(cordons.MOVING, message, requeue_after=SOON)
    for member in listed:
        if member["learner"]:
            yield Finding("Joining", f"The learner {describe_member(member)}.", requeue_after=_poll_interval([member]))
    if unready := [member["name"] for member in listed if not member["ready"]]:
        yield Finding("WaitingForPods", f"Not ready yet: {name_list(unready)}.", requeue_after=LATER)


def _bootstrapping(awaited: list[Member], advice: str) -> Finding:
    awaited = sorted(awaited, key=lambda member: (not member["failing"], bool(member["ip"])))
    message = f"{_describe_first(awaited)}. {advice}".strip()
    is_stuck = any(member["failing"] or member["overdue"] for member in awaited)
    return Finding("Bootstrapping", message, is_stuck, _poll_interval(awaited))


def _smaller_size_advice(members: list[Member], context: Context) -> str:
    """The first members know each other from the start, so their number can change only once they have a quorum."""
    if context.size >= len(members):
        return ""
    return (
        f"The cluster was created with {len(members)} members, and shrinks once {quorum_of(len(members))} of them run. "
        f"It has had no client, so you can also start over: `{context.kubectl} delete etcdcluster/{context.name}`, "
        f"`{context.kubectl} delete pvc -l {context.selector}`, and apply it again."
    )


def _unhealthy_voter(member: Member, context: Context) -> Finding:
    reason = "MemberUnreachable" if member["connected"] and member["ready"] else "MemberDown"
    reason = "MemberBusy" if _is_busy(member) else reason
    # Past the grace period, and with no evidence that would let the operator replace it.
    stuck = member["overdue"] and not (member["dead"] or member["node_down"] or member["connected"])
    name = member["name"]
    message = f"{describe_member(member)}. The other members have a quorum."
    if stuck:
        message += (
            f" Look at `{context.kubectl} describe pod {name}`. If it cannot recover, have it replaced with "
            f"`{context.kubectl} delete pvc/data-{name} pod/{name}`."
        )
    return Finding(reason, message, stuck, _poll_interval([member]))


def _without_leader(members: list[Member], formed: bool, context: Context) -> Finding:
    """Explains why no member answered as a healthy leader."""
    unhealthy = sorted((member for member in members if not member["healthy"]), key=lambda member: member["answered"])
    if not unhealthy:
        return Finding("Electing", "The leader has just changed.", requeue_after=SOON)
    details, poll = _describe_first(unhealthy), _poll_interval(unhealthy)
    stranded = [member for member in unhealthy if member["stranded"]]
    # While most members run, they may only be electing a new leader.
    if stranded and sum(bool(member["ip"]) for member in members) < quorum_of(len(members)):
        nodes = " ".join(sorted({member["cordoned"] for member in stranded}))
        message = (
            f"etcd is down: there is no quorum. Run `kubectl uncordon {nodes}`, and drain again once the cluster is "
            f"Ready. Do not remove a node before that. The operator deletes nothing meanwhile. Members: {details}."
        )
        return Finding(cordons.NEEDS_PERSON, message, stalled=True, requeue_after=poll)
    if not formed:
        return _bootstrapping(unhealthy, _smaller_size_advice(members, context))
    if all(member["outdated"] and "SSL" in (member["error"] or "") for member in members):
        message = (
            "The old certificates expired before the members had loaded the new CA, so TLS connections fail. Delete "
            f"all pods, which keeps their data: `{context.kubectl} delete pods -l {context.selector}`. "
            f"Members: {details}."
        )
        return Finding("CertificateRefused", message, stalled=True, requeue_after=LATER)
    if all(member["ip"] and member["alive"] for member in unhealthy) and (busy := list(filter(_is_busy, unhealthy))):
        message = f"{_describe_first(busy)}. Clients may have to wait. The operator does not restart a busy member."
        return Finding("MemberBusy", message, requeue_after=poll)
    if len(unhealthy) < len(members) or is_unreachable_for_operator(members):
        message = (
            "The operator cannot reach a leader, so it adds and removes no member. Clients may still be served. If "
            f"this lasts, check that NetworkPolicies let the operator reach ports 2379 and 2381. Members: {details}."
        )
        return Finding("MemberUnreachable", message, requeue_after=poll)
    # The volume on a lost node still counts, because the node may return.
    usable = [member for member in members if member["has_pvc"] and (member["node_lost"] or not member["dead"])]
    quorum = quorum_of(len(members))
    if len(usable) < quorum:
        left = f"{len(usable)} of {len(members)}" if usable else "none"
        message = (
            f"etcd is down. Too few volumes are left for a quorum ({left}). {_recovery_advice(usable, context)} "
            f"The operator deletes nothing meanwhile. Members: {details}."
        )
        return Finding("QuorumLost", message, stalled=True, requeue_after=LATER)
    message = (
        f"etcd is down: there is no quorum. Bring back {quorum} of the {len(members)} members on their volumes, and it "
        f"recovers by itself. The operator deletes nothing meanwhile. Members: {details}."
    )
    return Finding("QuorumLost", message, any(member["failing"] or member["node_lost"] for member in unhealthy), poll)


def _recovery_advice(usable: list[Member], context: Context) -> str:
    """Says whether there is a backup, and lists the ways to recover, starting with the one that loses nothing."""
    backup, survivor = context.last_backup, next((member["name"] for member in usable if member["ip"]), None)
    advice = [
        f"The latest backup is {backup['name']}, from {backup['time']}."
        if backup
        else "There is no completed EtcdBackup of this cluster.",
        "If you can, bring back the lost volumes: that loses no data.",
    ]
    sources = ["the backup"] if backup else []
    saves = survivor and not context.has_auth  # a snapshot needs a login, and etcd accepts none without a quorum
    if saves:
        advice.append(
            f"If not, save a survivor's data with `{context.kubectl} exec {survivor} -- etcdctl snapshot save "
            "/var/lib/etcd/survivor.db`."
        )
        sources.insert(0, f"that file (pvc.claimName: data-{survivor}, path: survivor.db)")
    source = " or of ".join(sources) or "any snapshot that you have"
    advice.append(f"{'Then' if saves else 'If not,'} create an EtcdRestore of {source}. Later writes are lost.")
    if usable and not saves:
        advice.append(f"Give it keepOldVolumes: true, since the PVC data-{usable[0]['name']} may hold newer data.")
    return " ".join(advice)


def _describe_first(members: list[Member]) -> str:
    return "; ".join(map(describe_member, members[:3]))


def _is_busy(member: Member) -> bool:
    """Whether it has served before and now answers too slowly. One that starts without a quorum is silent too."""
    return bool(member["busy"] and member["has_been_ready"] and not member["node_down"])


def is_unreachable_for_operator(members: list[Member]) -> bool:
    """Whether some pod is ready although no member answers the operator, so the fault may be in the network."""
    return any(member["ready"] for member in members) and not any(member["answered"] for member in members)


def describe_member(member: Member) -> str:
    """Says in a few words why a member is not healthy."""
    if member["node_down"]:
        return f"{member['name']} is on node {member['node']}, which is not ready"
    if member["stranded"]:
        return cordons.describe(member["name"], member)
    if member["dead"]:
        return f"{member['name']} is down because {member['dead']}"
    if member["waiting"] and member.get("starved"):
        return f"{member['name']} has run out of disk space, memory or open files (see kubectl logs)"
    if member["waiting"]:
        return f"{member['name']} {member['waiting']}"
    if _is_busy(member):
        return f"{member['name']} is busy ({member['error'].removeprefix(member['name'] + ': ')})"
    if member["error"]:
        return f"{member['name']} does not serve ({member['error'].removeprefix(member['name'] + ': ')})"
    return f"{member['name']} is catching up"


def _poll_interval(members: list[Member]) -> str:
    """Returns when to look again. A change to a pod triggers a run, but Raft and the end of the grace period do not."""
    return (
        SOON if any(member["ip"] and not member["overdue"] and not member["node_down"] for member in members) else "5s"
    )
