"""From Kubernetes objects, and then from what etcd says, to members: the facts that the role decides by.

Member N of cluster NAME is the pod NAME-etcd-N-0, of the StatefulSet NAME-etcd-N, on the claim data-NAME-etcd-N-0.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from typing import Any

from ..module_utils import crashes
from ..module_utils.etcd.log import UNREADABLE, crash_cause
from ..module_utils.kube import pods
from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..plugin_utils.etcd.steps import Member
from ..plugin_utils.quantities import quantity
from .etcd_versions import DATA_VERSION, VOLUME_MARKS

INDEX_LABEL = "rolecall.dev/member"
VOTER_LABEL = "rolecall.dev/voter"
CLUSTER_ID = "rolecall.dev/cluster-id"
TRUST = "rolecall.dev/trust"
CERTIFICATES = "rolecall.dev/certificates"
REMOVED = "rolecall.dev/removed"
RESTORED = "rolecall.dev/restored"
FOUNDING = "founding"  # in place of the cluster's ID, until there is one

LARGEST_LAG = 1000  # entries. etcd's own test, 90% of the log, lets a learner lag far behind on a long one.

_SILENT: Member = {
    "answered": False,
    "healthy": False,
    "error": None,
    "login_refused": False,
    "busy": False,
    "alarms": [],
} | dict.fromkeys(("id", "cluster_id", "version", "applied", "revision", "size", "in_use"))
_SILENT |= dict.fromkeys(("cluster_version", "storage_version"))


def etcd_roster(found: Object, cr: Object, now: float) -> Object:
    """What Kubernetes alone knows. `found` has the pods, claims, statefulsets, record, and the hosts or null.

    The names of `other_claims`, which a restore makes or leaves, are not used again. `cluster_id` is from the
    store's record, and says that there has been a cluster even if all its volumes are lost.
    """
    spec, status = cr["spec"], cr.get("status", {})
    found = {**found, "claims": list(filter(_is_a_members, found["claims"]))}
    parts = {kind: {_index(item): item for item in found[kind]} for kind in ("pods", "claims", "statefulsets")}
    marks = Counter(pods.annotations_of(item).get(CLUSTER_ID, "") for item in found["statefulsets"] + found["claims"])
    founded = bool(found.get("cluster_id")) or bool(marks.keys() - {FOUNDING})
    commonest = next((mark for mark, _ in marks.most_common() if mark not in ("", FOUNDING)), "")
    indexes = sorted({index for kind in parts.values() for index in kind})
    taken = [*indexes, *map(_index, filter(_is_a_members, found.get("other_claims", [])))]
    following = max([int(found["record"].get("next", 0)), *(index + 1 for index in taken)])
    # A newcomer that is on record, but could not be made yet, keeps its name: or each try would take another.
    last = f"{cr['metadata']['name']}-etcd-{following - 1}-0"
    unmade = [following - 1] if f"{last}=" in found["record"].get(last, "") and following - 1 not in taken else []
    if not (founded or indexes or unmade):
        unmade, following = [following], following + 1
    # One that is being deleted is not named: or the certificate would change once more, after the cluster is Ready.
    staying = {_index(item) for item in found["claims"] + found["statefulsets"] if pods.not_terminating(item)}
    named = [*sorted(staying), *unmade]
    indexes = indexes if founded or indexes else unmade
    zones = pods.zones(found["hosts"], status.get("members", []))
    members = []
    for index in indexes:
        pod, claim, statefulset = (kind.get(index) for kind in parts.values())
        member = _member(cr, index, pod, claim, statefulset)
        member |= _host_facts(member, pod, found["hosts"], now - spec["healing"]["graceSeconds"])
        members.append(member | {"zone": zones.get(member["host"]) or member["host"]})
    sizes = [claim["spec"]["resources"]["requests"]["storage"] for claim in found["claims"]]
    smallest = min(sizes, key=quantity, default=spec["storage"]["size"])
    upcoming = range(following, following + max(spec["size"] - len(named), 0) + 1)
    return {
        "members": members,
        "founded": founded,
        "cluster_id": found.get("cluster_id") or commonest,
        "volume_marks": {
            name: value
            for claim in found["claims"]
            for name, value in pods.annotations_of(claim).items()
            if name in VOLUME_MARKS
        },
        "next": following,
        "hostnames": [_hostname(cr, index) for index in [*named, *upcoming]],
        "smallest_volume": smallest,
        "new_volume": max(smallest, spec["storage"]["size"], key=quantity),
    }


def etcd_members(roster: Object, observed: Object, template: Object, trust: str, cr: Object) -> list[Member]:
    """The roster with etcd's answers, and with those that only etcd knows. `template` is what a pod should be."""
    roster, observed = plain(roster), plain(observed)
    listed = {entry["peer_url"]: entry for entry in observed["listed"] or []}
    members = roster["members"]
    for url in sorted(listed.keys() - {member["peer_url"] for member in members}):
        number = re.search(r"-etcd-(\d+)-0\.", url)
        member = _member(cr, int(number[1]) if number else -1, None, None, None)
        members.append(member if member["peer_url"] == url else member | {"name": url, "peer_url": url, "index": -1})
    checksum, reclaimed = (
        pods.annotations_of(template)[pods.TEMPLATE_CHECKSUM],
        cr.get("status", {}).get("reclaimedAt", {}),
    )
    for member in members:
        answer, entry = observed["answers"].get(member["name"], {}), listed.get(member["peer_url"], {})
        member |= _SILENT | answer | {"answered": "id" in answer, "reclaimed_at": reclaimed.get(member["name"])}
        member["leader"] = bool(entry) and member["healthy"] and answer["leader"] == member["id"]
        member["foreign"] = _is_foreign(member, entry, roster["cluster_id"])
        member |= {"listed": bool(entry), "learner": entry.get("learner", False), "started": bool(entry.get("name"))}
        member["id"] = entry.get("id", member["id"])
        member["connected"] = None if observed["connected"] is None else member["id"] in observed["connected"]
        member["updated"] = member["next_checksum"] == checksum
        member["outdated"] = bool(member["uid"]) and (
            (member["checksum"], member["trust"]) != (checksum, trust) or (member["founding"] and roster["founded"])
        )
    leader = next((member for member in members if member["leader"]), None)
    proven = {member["checksum"] for member in members if member["answered"] or member["ready"]}
    for member in members:
        # The leader may be one that was put back to an earlier state, and this the newest data there is.
        member["foreign"] |= bool(leader) and not member["listed"] and member["holds_data"] and not member["removed"]
        member["proven"] = member["checksum"] in proven
        member["damaged"] = _is_damaged(member)
        member["dead"] = _why_dead(member)
        member["alive"] = _is_alive(member)
        member["caught_up"] = bool(
            leader and member["started"] and member["answered"] and member["applied"] >= leader["applied"] - LARGEST_LAG
        )
    return sorted(members, key=lambda member: member["index"])


def etcd_peer_url(cr: Object, index: int) -> str:
    return f"{'https' if cr['spec']['tls']['enabled'] else 'http'}://{_hostname(cr, index)}:2380"


def _hostname(cr: Object, index: int) -> str:
    name, namespace = cr["metadata"]["name"], cr["metadata"]["namespace"]
    return f"{name}-etcd-{index}-0.{name}-etcd-peers.{namespace}.svc.{cr['spec']['clusterDomain']}"


def _member(cr: Object, index: int, pod: Object | None, claim: Object | None, statefulset: Object | None) -> Member:
    workload = f"{cr['metadata']['name']}-etcd-{index}"
    stamps, marks = pods.annotations_of(pod) if pod else {}, pods.annotations_of(claim) if claim else {}
    lives = bool(pod and pods.not_terminating(pod))
    template = statefulset["spec"]["template"] if statefulset else None
    waiting, failing = (
        pods.why_waiting(pod) if pod and lives else ("is terminating" if pod else "has no pod yet", False)
    )
    holds_data = bool(claim and pods.not_terminating(claim) and claim.get("status", {}).get("phase") != "Lost")
    running = bool(pod and pods.is_running(pod))
    ended = pods.last_exit(pod) if pod and not pods.is_ready(pod) else {}
    return {
        "index": index,
        "name": f"{workload}-0",
        "statefulset": workload,
        "peer_url": etcd_peer_url(cr, index),
        "uid": pod["metadata"]["uid"] if pod and lives else None,
        "ip": pod["status"]["podIP"] if pod and running else None,
        "ready": bool(pod and running and pods.is_ready(pod)),
        "waiting": None if running else waiting,
        "failing": failing and not running,
        "restarts": pods.server(pod).get("restartCount", 0) if pod else 0,
        "last_words": ended.get("message", ""),
        "crashed": bool(pod and ended and crashes.has_crashed(pod)) and not running,
        **crash_cause(ended.get("message", "")),
        "has_been_ready": bool(pod and crashes.has_been_ready(pod)),
        "restarting": bool(pod and crashes.is_restarting(pod)),
        "checksum": stamps.get(pods.TEMPLATE_CHECKSUM),
        "trust": stamps.get(TRUST),
        "certificates": stamps.get(CERTIFICATES),
        "founding": stamps.get(CLUSTER_ID) == FOUNDING,
        "pod_serves": bool(pod and pod["metadata"]["labels"].get(VOTER_LABEL) == "true"),
        # A seed admits no client before its authentication has been set.
        "served": template["metadata"]["labels"].get(VOTER_LABEL) == "true" if template else RESTORED not in marks,
        "has_claim": bool(claim),
        "claim_mark": marks.get(CLUSTER_ID),
        "data_version": marks.get(DATA_VERSION),
        "holds_data": holds_data,
        "doomed": bool(claim) and not holds_data,
        "removed": REMOVED in marks,
        "next_checksum": template and pods.annotations_of(template).get(pods.TEMPLATE_CHECKSUM),
        "leftover": any(item and pods.not_terminating(item) for item in (claim, statefulset)),
        "restartable": lives and holds_data,
        "host": pods.node_of(pod, claim),
        **dict.fromkeys(("lost", "overdue", "host_down"), False),
        "zone": None,
    }


def _host_facts(member: Member, pod: Object | None, hosts: list[Object] | None, grace_start: float) -> Member:
    if member["ready"] or not pod:
        return {}
    has_state = pods.condition(pod, "Ready")
    overdue = pods.unready_before(pod, grace_start) if has_state else pods.created(pod) < grace_start
    if hosts is None or not member["host"]:
        return {"overdue": overdue}
    host = next((host for host in hosts if host["metadata"]["name"] == member["host"]), None)
    down = not (host and pods.is_ready(host))
    return {
        "overdue": overdue,
        "host_down": down,
        # A network volume names the node that it was made for, which may have gone long ago.
        "lost": (not host or pods.unready_before(host, grace_start))
        and (overdue or bool(host and pod["spec"].get("nodeName"))),
        "restartable": member["restartable"] and not (down and pod["spec"].get("nodeName")),
    }


def _is_foreign(member: Member, entry: Object, cluster_id: str) -> bool:
    claimed = {member["cluster_id"], member["claim_mark"] if member["holds_data"] else None} - {None, "", FOUNDING}
    impostor = member["answered"] and entry.get("id", member["id"]) != member["id"]
    return bool(member["index"] < 0 or impostor or (cluster_id and claimed - {cluster_id}))


def _why_dead(member: Member) -> str | None:
    """Kubernetes' evidence that a member will not be back. A crash counts only with a pod template that others run."""
    if member["lost"]:
        return f"its node {member['host']} is gone"
    if not member["ip"] and (member["doomed"] or (member["started"] and not member["has_claim"])):
        return "its volume claim is gone"
    if not member["crashed"]:
        return None
    if member["damaged"]:
        return str(member["damage"])
    hopeless = member["started"] and member["overdue"] and member["proven"]
    return "it keeps crashing" if hopeless and not (member["starved"] or member["restarting"]) else None


def _is_damaged(member: Member) -> bool:
    """A wrong user or mount also makes a volume unreadable, so that counts only in a pod that is known to work."""
    certain = member["damage"] != UNREADABLE or member["proven"] or member["has_been_ready"]
    return bool(member["crashed"] and member["damage"] and certain)


def _is_alive(member: Member) -> bool:
    """Its process runs in a pod that can work, so its silence may be a defragmentation, a long replay or a pause."""
    if member["host_down"] or re.search("CERTIFICATE|ALERT", member["error"] or ""):
        return False
    # A pod that no member has been ready with gets until its port opens, or else the grace time.
    replaying = not (member["busy"] or member["answered"] or member["overdue"])
    works = member["has_been_ready"] or member["proven"] or replaying
    return bool(member["restarting"] or (member["ip"] and works))


def _is_a_members(claim: Object) -> bool:
    """Not someone's copy, labels and all."""
    return bool(claim["metadata"]["name"].endswith(f"-etcd-{claim['metadata']['labels'].get(INDEX_LABEL)}-0"))


def _index(item: Object) -> int:
    return int(item["metadata"]["labels"][INDEX_LABEL])


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {function.__name__: function for function in (etcd_members, etcd_peer_url, etcd_roster)}
