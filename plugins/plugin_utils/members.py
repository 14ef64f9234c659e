"""Reduces a store's pod, its PVC and its Kubernetes node to one dict of the facts that healing needs."""

from __future__ import annotations

import re

from ..module_utils.crashes import has_been_ready, has_crashed, is_restarting
from ..module_utils.kube import pods
from ..module_utils.kube.pods import Object
from .cordons import NOT_CORDONED
from .quantities import quantity
from .restart_requests import is_restart_requested

CONFIG_REVISION = "rolecall.dev/config-revision"

# The facts of a member whose pod does not exist.
_ABSENT: Object = {
    **dict.fromkeys(("uid", "host", "ip", "stuck", "sidecar", "template")),
    **dict.fromkeys(("ready", "outdated", "older_config", "failing", "terminating"), False),
    **dict.fromkeys(("scheduled", "blocked_by_spread", "has_been_ready", "crashed", "restarting"), False),
    "waiting": "does not exist yet",
    "memory_limit": 0,
}


class Surroundings:
    """What a run knows of the Kubernetes nodes.

    `found` has `k8s_nodes`, which is None if they were not read, and optionally the `cordons` by pod. `reported` are
    the pods' entries in status. A node that has not been ready since before `grace_start` is lost.
    """

    def __init__(self, found: Object, reported: list[Object], grace_start: float) -> None:
        nodes = found["k8s_nodes"]
        self.nodes = None if nodes is None else {node["metadata"]["name"]: node for node in nodes}
        self.zones = pods.zones(nodes, reported)
        self.cordons = found.get("cordons", {})
        self.grace_start = grace_start

    def has_lost(self, host: str) -> bool:
        if self.nodes is None:
            return False
        return host not in self.nodes or pods.unready_before(self.nodes[host], self.grace_start)


def member_facts(
    name: str,
    pod: Object | None,
    pvc: Object | None,
    wanted_annotations: dict[str, str] | None,
    statefulset: Object | None,
    surroundings: Surroundings,
) -> Object:
    """Returns the facts of one member. Its `ip` is set only while its server is running, and its pod is not stopping.

    `wanted_annotations` are those of the pod template that it should have, or None if no StatefulSet has the pod.
    """
    member = _ABSENT | (_pod_facts(pod, wanted_annotations, pvc) if pod else {})
    member |= surroundings.cordons.get(name, NOT_CORDONED)
    statefulset = None if member["terminating"] else statefulset
    member["restart_requested"] = is_restart_requested(pod, statefulset)
    member["outdated"] |= pods.pulls_differently(pod, statefulset)
    host = pods.node_of(pod, pvc) or None
    # A network volume names the node that it was provisioned for, which may have been removed long ago. So the node
    # counts only if the pod is scheduled there, or has been unschedulable for the whole grace period.
    tied_to_node = member["scheduled"] or bool(pod and _unschedulable_before(pod, surroundings.grace_start))
    lost = bool(tied_to_node and host and not member["ready"] and surroundings.has_lost(host))
    zone = surroundings.zones.get(host or "") or host
    return member | {"pod": name, "host": host, "zone": zone, "lost": lost, "volume": _volume(pvc)}


def _pod_facts(pod: Object, wanted_annotations: dict[str, str] | None, pvc: Object | None) -> Object:
    facts = {"uid": pod["metadata"]["uid"], "host": pod["spec"].get("nodeName"), "scheduled": "nodeName" in pod["spec"]}
    if wanted_annotations is None or not pods.not_terminating(pod):
        return facts | {"terminating": True, "waiting": "is terminating"}

    current = pods.annotations_of(pod)
    facts["outdated"] = current.get(pods.TEMPLATE_CHECKSUM) != wanted_annotations[pods.TEMPLATE_CHECKSUM]
    facts["older_config"] = current.get(CONFIG_REVISION) != wanted_annotations[CONFIG_REVISION]
    facts |= {"template": current.get(pods.TEMPLATE_CHECKSUM), "has_been_ready": has_been_ready(pod)}
    facts["crashed"] = has_crashed(pod) and not pods.is_ready(pod)
    if pods.is_running(pod):
        (container,) = (each for each in pod["spec"]["containers"] if each["name"] == "server")
        limit = int(quantity(container.get("resources", {}).get("limits", {}).get("memory", 0)))
        facts |= {"sidecar": _sidecar_problem(pod), "memory_limit": limit}
        return facts | {"ip": pod["status"]["podIP"], "ready": pods.is_ready(pod), "waiting": None}

    facts["restarting"] = is_restarting(pod)
    stuck = None
    if facts["older_config"] and pods.last_exit(pod):
        stuck = "it failed to start with an earlier configuration"
    elif not pvc and not facts["host"]:
        stuck = "it has no PVC, and Kubernetes creates one only for a new pod"
    waiting, failing = pods.why_waiting(pod)
    # The scheduler checks volumes first, so it gives this reason only for a node where the volume could be used.
    facts["blocked_by_spread"] = "topology spread constraints" in pods.condition(pod, "PodScheduled").get("message", "")
    return facts | {"waiting": waiting, "failing": failing, "stuck": stuck}


def _unschedulable_before(pod: Object, time: float) -> bool:
    scheduled = pods.condition(pod, "PodScheduled")
    return scheduled.get("status") == "False" and (pods.timestamp(scheduled["lastTransitionTime"]) < time)


def _sidecar_problem(pod: Object) -> str | None:
    if problem := pods.pull_problem(pod):
        return problem
    for container in pod["status"]["containerStatuses"]:
        reason = container.get("state", {}).get("waiting", {}).get("reason", "")
        if container["name"] != "server" and re.search("CrashLoop|Error", reason):
            return f"cannot run its container {container['name']} ({reason})"
    return None


def _volume(pvc: Object | None) -> str:
    if pvc and not pods.not_terminating(pvc):
        return "deleted"
    return "bound" if pvc and pvc["spec"].get("volumeName") else "none"
