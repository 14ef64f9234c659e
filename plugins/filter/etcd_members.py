"""Builds the list of members that the role decides by: first from Kubernetes objects, then from etcd's answers.

Member N of cluster NAME is the pod NAME-etcd-N-0, of the StatefulSet NAME-etcd-N, on the PVC data-NAME-etcd-N-0.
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
from ..plugin_utils.cordons import NOT_CORDONED
from ..plugin_utils.etcd.members import Member
from ..plugin_utils.quantities import quantity
from ..plugin_utils.restart_requests import is_restart_requested
from .etcd_versions import DATA_ANNOTATIONS, DATA_VERSION

INDEX_LABEL = "rolecall.dev/member"
VOTER_LABEL = "rolecall.dev/voter"
CLUSTER_ID = "rolecall.dev/cluster-id"
TRUST = "rolecall.dev/trust"
CERTIFICATES = "rolecall.dev/certificates"
REMOVED = "rolecall.dev/removed"
REPLACE = "rolecall.dev/replace"
RESTORED = "rolecall.dev/restored"
BOOTSTRAPPING = "founding"  # stored in place of the cluster ID until there is one

# In Raft entries. etcd's own check accepts 90% of the log, which lets a learner lag far behind when the log is long.
MAX_LEARNER_LAG = 1000

_NO_ANSWER: Member = {
    "answered": False,
    "healthy": False,
    "error": None,
    "login_refused": False,
    "busy": False,
    "alarms": [],
} | dict.fromkeys(("id", "cluster_id", "version", "applied", "revision", "size", "in_use"))
_NO_ANSWER |= dict.fromkeys(("cluster_version", "storage_version"))


def etcd_k8s_state(objects: Object, cr: Object, now: float) -> Object:
    """Returns what Kubernetes knows about the cluster and its members, before etcd is asked.

    `objects` has the members' `pods`, `pvcs` and `statefulsets`, the data of the `state_configmap`, and the `nodes`
    (null if they were not read). `all_pvcs` also has the PVCs that a restore creates or leaves behind, so that their
    member numbers are not used again. `cluster_id` comes from the store's record: it shows that the cluster was
    bootstrapped even if all its volumes are lost. `formed`, also from the record, says that it has admitted clients.

    In the result, `next` is the next free member number, and `hostnames` are the names for the peer certificate: those
    of the current members and of the next ones to join.
    """
    spec, status = cr["spec"], cr.get("status", {})
    objects = {**objects, "pvcs": list(filter(_is_member_pvc, objects["pvcs"]))}
    parts = {kind: {_index(item): item for item in objects[kind]} for kind in ("pods", "pvcs", "statefulsets")}
    id_counts = Counter(
        pods.annotations_of(item).get(CLUSTER_ID, "") for item in objects["statefulsets"] + objects["pvcs"]
    )
    bootstrapped = bool(objects.get("cluster_id")) or bool(id_counts.keys() - {BOOTSTRAPPING})
    most_common_id = next(
        (cluster_id for cluster_id, _ in id_counts.most_common() if cluster_id not in ("", BOOTSTRAPPING)), ""
    )
    indexes = sorted({index for kind in parts.values() for index in kind})
    used_indexes = [*indexes, *map(_index, filter(_is_member_pvc, objects.get("all_pvcs", [])))]
    next_index = max([int(objects["state_configmap"].get("next", 0)), *(index + 1 for index in used_indexes)])
    # A new member that is in the ConfigMap keeps its number while its objects cannot be created. Otherwise every retry
    # would use up another number.
    announced = _announced(objects["state_configmap"])
    pending = sorted(announced - set(used_indexes))
    if not (bootstrapped or indexes):  # until one of the first members exists, their number follows the spec
        first = min(pending, default=next_index)
        pending, next_index = list(range(first, first + spec["size"])), max(next_index, first + spec["size"])
    # Leave out a member that is being deleted. Otherwise the peer certificate would change again when it is gone,
    # after the cluster is Ready.
    not_deleted = {_index(item) for item in objects["pvcs"] + objects["statefulsets"] if pods.not_terminating(item)}
    in_certificate = [*sorted(not_deleted), *pending]
    indexes = indexes if bootstrapped and objects.get("formed") else sorted([*indexes, *pending])
    zones = pods.zones(objects["nodes"], status.get("members", []))
    members = []
    for index in indexes:
        pod, pvc, statefulset = (kind.get(index) for kind in parts.values())
        member = _member(cr, index, pod, pvc, statefulset)
        member |= _node_facts(member, pod, objects["nodes"], now - spec["healing"]["graceSeconds"])
        members.append(member | {"zone": zones.get(member["node"]) or member["node"], "announced": index in announced})
    sizes = [pvc["spec"]["resources"]["requests"]["storage"] for pvc in objects["pvcs"]]
    smallest = min(sizes, key=quantity, default=spec["storage"]["size"])
    upcoming = range(next_index, next_index + max(spec["size"] - len(in_certificate), 0) + 1)
    return {
        "members": members,
        "bootstrapped": bootstrapped,
        "cluster_id": objects.get("cluster_id") or most_common_id,
        "pvc_annotations": {
            name: value
            for pvc in objects["pvcs"]
            for name, value in pods.annotations_of(pvc).items()
            if name in DATA_ANNOTATIONS
        },
        "next": next_index,
        "hostnames": [_hostname(cr, index) for index in [*in_certificate, *upcoming]],
        "smallest_volume": smallest,
        "new_volume": max(smallest, spec["storage"]["size"], key=quantity),
    }


def etcd_members(
    k8s_state: Object, observed: Object, template: Object, trust: str, cr: Object, cordons: Object | None = None
) -> list[Member]:
    """Adds etcd's answers to the members of `k8s_state`, and adds the members that only etcd lists.

    `observed` is the result of etcd_member_info. `template` and `trust` are the pod template and the checksum of the
    CAs that every pod should have. `cordons` is the key `pods` of store_cordons, whose facts are added too. Besides
    the facts from `_member` and from that module, each member gets:

    listed             it is in the leader's member list. Without a leader, no member is
    started            it has joined at least once, so that list has its client URL
    connected          the leader has a connection to it. Null if that is not known
    foreign            it, or its data, does not belong to the cluster as the operator knows it
    updated            its StatefulSet has the desired pod template
    outdated           its pod must be restarted to get the desired pod template or CAs
    template_verified  some member runs on the same pod template, so the template works
    damaged            it crashes because of its volume
    dead               why it will not come back, in words, or null
    alive              its process runs and may recover, even if it does not answer
    caught_up          it has applied almost all that the leader has
    """
    k8s_state, observed = plain(k8s_state), plain(observed)
    listed = {entry["peer_url"]: entry for entry in observed["listed"] or []}
    members = k8s_state["members"]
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
        member |= _NO_ANSWER | answer | {"answered": "id" in answer, "reclaimed_at": reclaimed.get(member["name"])}
        member |= plain(cordons or {}).get(member["name"], NOT_CORDONED)
        member["leader"] = bool(entry) and member["healthy"] and answer["leader"] == member["id"]
        member["foreign"] = _is_foreign(member, entry, k8s_state["cluster_id"])
        member |= {"listed": bool(entry)} | {key: entry.get(key, False) for key in ("learner", "started")}
        member["id"] = entry.get("id", member["id"])
        member["connected"] = None if observed["connected"] is None else member["id"] in observed["connected"]
        member["updated"] = member["statefulset_checksum"] == checksum
        member["outdated"] = bool(member["uid"]) and (
            (member["checksum"], member["trust"]) != (checksum, trust) or member["pulls_differently"]
        )
    leader = next((member for member in members if member["leader"]), None)
    verified_checksums = {member["checksum"] for member in members if member["answered"] or member["ready"]}
    for member in members:
        # Data of a member that the operator did not remove is never discarded: the leader may have been reset to an
        # older state, and then this volume has the newest data.
        member["foreign"] |= bool(leader) and not member["listed"] and member["holds_data"] and not member["removed"]
        member["template_verified"] = member["checksum"] in verified_checksums
        member["damaged"] = _is_damaged(member)
        member["dead"] = _why_dead(member)
        member["alive"] = _is_alive(member)
        member["caught_up"] = bool(
            leader
            and member["started"]
            and member["answered"]
            and member["applied"] >= leader["applied"] - MAX_LEARNER_LAG
        )
    return sorted(members, key=lambda member: member["index"])


def etcd_peer_url(cr: Object, index: int) -> str:
    """Returns the URL at which other members reach the member with the number `index`."""
    return f"{'https' if cr['spec']['tls']['enabled'] else 'http'}://{_hostname(cr, index)}:2380"


def _announced(state_configmap: Object) -> set[int]:
    """Returns the numbers of the members that may start on an empty volume: their initial cluster names them."""
    matches = (re.search(r"-etcd-(\d+)-0$", key) for key, value in state_configmap.items() if f"{key}=" in str(value))
    return {int(match[1]) for match in matches if match}


def _hostname(cr: Object, index: int) -> str:
    name, namespace = cr["metadata"]["name"], cr["metadata"]["namespace"]
    return f"{name}-etcd-{index}-0.{name}-etcd-peers.{namespace}.svc.{cr['spec']['clusterDomain']}"


def _member(cr: Object, index: int, pod: Object | None, pvc: Object | None, statefulset: Object | None) -> Member:
    """Returns the facts about a member that its pod, PVC and StatefulSet give."""
    workload = f"{cr['metadata']['name']}-etcd-{index}"
    pod_annotations, pvc_annotations = pods.annotations_of(pod) if pod else {}, pods.annotations_of(pvc) if pvc else {}
    pod_exists = bool(pod and pods.not_terminating(pod))
    template = statefulset["spec"]["template"] if statefulset else None
    waiting, failing = (
        pods.why_waiting(pod) if pod and pod_exists else ("is terminating" if pod else "has no pod yet", False)
    )
    holds_data = bool(pvc and pods.not_terminating(pvc) and pvc.get("status", {}).get("phase") != "Lost")
    running = bool(pod and pods.is_running(pod))
    last_exit = pods.last_exit(pod) if pod and not pods.is_ready(pod) else {}
    return {
        "index": index,
        "name": f"{workload}-0",
        "statefulset": workload,
        "peer_url": etcd_peer_url(cr, index),
        "uid": pod["metadata"]["uid"] if pod and pod_exists else None,
        "ip": pod["status"]["podIP"] if pod and running else None,
        "ready": bool(pod and running and pods.is_ready(pod)),
        "waiting": None if running else waiting,  # why it does not run, in words
        "failing": failing and not running,  # waiting is unlikely to help
        "restarts": pods.server(pod).get("restartCount", 0) if pod else 0,
        "termination_message": last_exit.get("message", ""),
        "crashed": bool(pod and last_exit and crashes.has_crashed(pod)) and not running,
        **crash_cause(last_exit.get("message", "")),
        "has_been_ready": bool(pod and crashes.has_been_ready(pod)),
        "restarting": bool(pod and crashes.is_restarting(pod)),
        "checksum": pod_annotations.get(pods.TEMPLATE_CHECKSUM),
        "pulls_differently": pods.pulls_differently(pod, statefulset),
        "restart_requested": is_restart_requested(pod, statefulset),
        "trust": pod_annotations.get(TRUST),
        "certificates": pod_annotations.get(CERTIFICATES),
        "bootstrapping": pod_annotations.get(CLUSTER_ID) == BOOTSTRAPPING,
        # Whether the client Service selects its pod, and whether it would select a new pod.
        "pod_serves": bool(pod and pod["metadata"]["labels"].get(VOTER_LABEL) == "true"),
        # A restored member has no StatefulSet at first, and gets no clients until authentication is set up.
        "template_serves": template["metadata"]["labels"].get(VOTER_LABEL) == "true"
        if template
        else RESTORED not in pvc_annotations,
        "has_pvc": bool(pvc),
        "pvc_cluster_id": pvc_annotations.get(CLUSTER_ID),
        "data_version": pvc_annotations.get(DATA_VERSION),
        "holds_data": holds_data,
        "pvc_deleted": bool(pvc) and not holds_data,  # the PVC is terminating, or has lost its volume
        "leaving": (bool(pvc) and not holds_data) or REPLACE in pvc_annotations,
        "removed": REMOVED in pvc_annotations,  # the operator has begun to remove it from etcd
        "statefulset_checksum": template and pods.annotations_of(template).get(pods.TEMPLATE_CHECKSUM),
        "has_resources": any(item and pods.not_terminating(item) for item in (pvc, statefulset)),
        "restartable": pod_exists and holds_data,
        "node": pods.node_of(pod, pvc),
        **dict.fromkeys(("node_lost", "overdue", "node_down"), False),
        "zone": None,
        "announced": False,  # the state ConfigMap still lets it start on an empty volume
    }


def _node_facts(member: Member, pod: Object | None, nodes: list[Object] | None, grace_start: float) -> Member:
    """Returns the facts about a member that is not ready, and about its node.

    `overdue`: the pod has not been ready for the whole grace period. `node_down`: its node is missing or not ready.
    `node_lost`: that has lasted for the whole grace period.
    """
    if member["ready"] or not pod:
        return {}
    has_state = pods.condition(pod, "Ready")
    overdue = pods.unready_before(pod, grace_start) if has_state else pods.created(pod) < grace_start
    if nodes is None or not member["node"]:
        return {"overdue": overdue}
    node = next((node for node in nodes if node["metadata"]["name"] == member["node"]), None)
    down = not (node and pods.is_ready(node))
    return {
        "overdue": overdue,
        "node_down": down,
        # The PVC of a network volume names the node that it was created for, which may be long gone. So a missing node
        # counts only once the pod is overdue.
        "node_lost": (not node or pods.unready_before(node, grace_start))
        and (overdue or bool(node and pod["spec"].get("nodeName"))),
        "restartable": member["restartable"] and not (down and pod["spec"].get("nodeName")),
    }


def _is_foreign(member: Member, entry: Object, cluster_id: str) -> bool:
    """Whether it has a peer URL that is not ours, another member's ID, or another cluster's data."""
    on_volume = member["pvc_cluster_id"] if member["holds_data"] else None
    cluster_ids = {member["cluster_id"], on_volume} - {None, "", BOOTSTRAPPING}
    has_wrong_id = member["answered"] and entry.get("id", member["id"]) != member["id"]
    return bool(member["index"] < 0 or has_wrong_id or (cluster_id and cluster_ids - {cluster_id}))


def _why_dead(member: Member) -> str | None:
    """Returns Kubernetes' evidence that a member will not come back, or None.

    Repeated crashes count only if other members run on the same pod template, because a bad template crashes too.
    """
    if member["node_lost"]:
        return f"its node {member['node']} is gone"
    if not member["ip"] and (member["pvc_deleted"] or (member["started"] and not member["has_pvc"])):
        return "its PVC is gone"
    if not member["crashed"]:
        return None
    if member["damaged"]:
        return str(member["damage"])
    keeps_crashing = member["started"] and member["overdue"] and member["template_verified"]
    return "it keeps crashing" if keeps_crashing and not (member["starved"] or member["restarting"]) else None


def _is_damaged(member: Member) -> bool:
    """Whether the member crashes because of its volume.

    A wrong user or mount also makes a volume unreadable, so that counts only if the pod template is known to work.
    """
    certain = member["damage"] != UNREADABLE or member["template_verified"] or member["has_been_ready"]
    return bool(member["crashed"] and member["damage"] and certain)


def _is_alive(member: Member) -> bool:
    """Whether its process runs in a pod that can work. It may be silent while it defragments or replays its log."""
    if member["node_down"] or re.search("CERTIFICATE|ALERT", member["error"] or ""):
        return False
    # A pod on an unverified template counts as alive until its port opens, or at most for the grace period.
    replaying = not (member["busy"] or member["answered"] or member["overdue"])
    works = member["has_been_ready"] or member["template_verified"] or replaying
    return bool(member["restarting"] or (member["ip"] and works))


def _is_member_pvc(pvc: Object) -> bool:
    """False for someone's copy of a member's PVC, which has the same labels under another name."""
    return bool(pvc["metadata"]["name"].endswith(f"-etcd-{pvc['metadata']['labels'].get(INDEX_LABEL)}-0"))


def _index(item: Object) -> int:
    return int(item["metadata"]["labels"][INDEX_LABEL])


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {function.__name__: function for function in (etcd_k8s_state, etcd_members, etcd_peer_url)}
