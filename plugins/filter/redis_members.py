"""Filters that reduce Kubernetes objects to members: one dict for each pod, with the facts that the role needs."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any

from ..module_utils.crashes import has_been_ready, has_crashed, is_restarting
from ..module_utils.kube.pods import (
    TEMPLATE_CHECKSUM,
    Object,
    annotations_of,
    condition,
    is_ready,
    is_running,
    last_exit,
    node_of,
    not_terminating,
    pod_name_of,
    pull_problem,
    pulls_differently,
    timestamp,
    unready_before,
    why_waiting,
    zones,
)
from ..module_utils.redis.log import damage, data_is_too_new, refused_setting
from ..module_utils.redis.topology import Node
from ..plugin_utils.cordons import NOT_CORDONED
from ..plugin_utils.quantities import quantity
from ..plugin_utils.restart_requests import is_restart_requested

SHARD_LABEL = "rolecall.dev/shard"
CONFIG_REVISION = "rolecall.dev/config-revision"

# The facts of a member whose pod does not exist.
_ABSENT: Node = {
    **dict.fromkeys(("uid", "host", "ip", "bad_setting", "stuck", "sidecar", "template", "damage")),
    **dict.fromkeys(("ready", "outdated", "older_config", "failing", "terminating", "data_too_new"), False),
    **dict.fromkeys(("scheduled", "blocked_by_spread", "has_been_ready", "crashed", "restarting"), False),
    "waiting": "does not exist yet",
    "memory_limit": 0,
}


def redis_layout(statefulsets: list[Object], pvcs: list[Object], spec: Object) -> list[Object]:
    """Return the number of pods and the volume size of each shard.

    A shard has the pods that the spec asks for, plus any others that may still hold data. PVCs count too, so retained
    data is found again even if the spec now has fewer shards or replicas. While the PVC of a shard's only pod is being
    deleted, the shard gets a temporary replica to receive the data.
    """
    pods = dict.fromkeys(range(spec["shards"]), spec["replicasPerShard"] + 1)
    sizes = {}
    for statefulset in filter(not_terminating, statefulsets):
        shard = _shard(statefulset)
        pods[shard] = max(pods.get(shard, 0), statefulset["spec"]["replicas"])
        # A volumeClaimTemplate is immutable, so keep its size. The PVCs themselves are expanded instead.
        sizes[shard] = statefulset["spec"]["volumeClaimTemplates"][0]["spec"]["resources"]["requests"]["storage"]
    for pvc in filter(not_terminating, pvcs):
        if not re.fullmatch(r"data\d*-.+-shard-\d+-\d{1,2}", pvc["metadata"]["name"]):
            continue  # a copy of one of our PVCs, with the same labels
        pods[_shard(pvc)] = max(pods.get(_shard(pvc), 0), _ordinal(pvc["metadata"]["name"]) + 1)
    for pvc in pvcs:
        if not not_terminating(pvc) and re.fullmatch(r"data\d*-.+-shard-\d+-0", pvc["metadata"]["name"]):
            shard = _shard(pvc)
            if shard in sizes and shard < spec["shards"]:
                pods[shard] = max(pods[shard], 2)
    return [
        {"shard": shard, "pods": pods[shard], "size": sizes.get(shard, spec["storage"]["size"])}
        for shard in sorted(pods)
    ]


def redis_running_pods(pods: list[Object]) -> list[str]:
    """Return the names of the pods whose server container is running, the ready ones first."""
    running = filter(is_running, pods)
    return [pod["metadata"]["name"] for pod in sorted(running, key=is_ready, reverse=True)]


def redis_members(
    found: Object, statefulsets: list[Object], cr: Object, now: float, shape: Sequence[int] = ()
) -> list[Node]:
    """Return one member for each pod that the StatefulSets should have, and for each leftover pod (marked `gone`).

    `found` has the lists `pods`, `pvcs` and `k8s_nodes`. The last is null if the Nodes were not read. It may have the
    `statefulsets` as they exist, and the `cordons` by pod. A member's `ip` is set only while its server is running.

    Args:
        shape: How many shards the spec asks for, and how many pods each has. By default, those of a RedisCluster.
    """
    spec = cr["spec"]
    shards, pods_per_shard = shape or (spec["shards"], spec["replicasPerShard"] + 1)
    pods = {pod["metadata"]["name"]: pod for pod in found["pods"]}
    pvcs = {pod_name_of(pvc): pvc for pvc in found["pvcs"]}
    k8s_nodes = None if found["k8s_nodes"] is None else {host["metadata"]["name"]: host for host in found["k8s_nodes"]}
    zone_of = zones(found["k8s_nodes"], _reported(cr))
    wanted = {
        f"{statefulset['metadata']['name']}-{ordinal}": (
            _shard(statefulset),
            statefulset["spec"]["template"]["metadata"]["annotations"],
        )
        for statefulset in statefulsets
        for ordinal in range(statefulset["spec"]["replicas"])
    }
    existing = {statefulset["metadata"]["name"]: statefulset for statefulset in found.get("statefulsets", [])}
    members = []
    for name in [*wanted, *sorted(pods.keys() - wanted.keys())]:
        pod, pvc, gone = pods.get(name), pvcs.get(name), name not in wanted
        shard, wanted_annotations = (_shard(pods[name]), {}) if gone else wanted[name]
        member = _ABSENT | (_pod_facts(pod, wanted_annotations, pvc, gone) if pod else {})
        member |= found.get("cordons", {}).get(name, NOT_CORDONED)
        statefulset = None if member["terminating"] else existing.get(name.rpartition("-")[0])
        member["restart_requested"] = is_restart_requested(pod, statefulset)
        member["outdated"] |= pulls_differently(pod, statefulset)
        host = node_of(pod, pvc)
        grace_start = now - spec["healing"]["nodeGraceSeconds"]
        # A network volume names the node that it was provisioned for, which may have been removed long ago. So the node
        # counts only if the pod is scheduled there, or has been unschedulable for the whole grace period.
        tied_to_node = member["scheduled"] or bool(pod and _unschedulable_before(pod, grace_start))
        lost = bool(tied_to_node and k8s_nodes is not None and host and not member["ready"]) and (
            not k8s_nodes or host not in k8s_nodes or unready_before(k8s_nodes[host], grace_start)
        )
        leaving = gone or shard >= shards or _ordinal(name) >= pods_per_shard
        placed = {"host": host or None, "zone": zone_of.get(host or "") or host or None, "lost": lost}
        members.append(
            member | placed | {"pod": name, "shard": shard, "leaving": leaving, "gone": gone, "volume": _volume(pvc)}
        )
    return members


def _pod_facts(pod: Object, wanted_annotations: dict[str, str], pvc: Object | None, gone: bool) -> Node:
    """Return what a pod's spec and status say about its server."""
    facts = {"uid": pod["metadata"]["uid"], "host": pod["spec"].get("nodeName"), "scheduled": "nodeName" in pod["spec"]}
    if gone or not not_terminating(pod):
        return facts | {"terminating": True, "waiting": "is terminating"}

    current = annotations_of(pod)
    facts["outdated"] = current.get(TEMPLATE_CHECKSUM) != wanted_annotations[TEMPLATE_CHECKSUM]
    facts["older_config"] = current.get(CONFIG_REVISION) != wanted_annotations[CONFIG_REVISION]
    facts |= {"template": current.get(TEMPLATE_CHECKSUM), "has_been_ready": has_been_ready(pod)}
    exit_state = last_exit(pod)
    log = exit_state.get("message", "")
    if has_crashed(pod) and not is_ready(pod):
        facts |= {"crashed": True, "damage": damage(log)}
    if is_running(pod):
        (container,) = (each for each in pod["spec"]["containers"] if each["name"] == "server")
        limit = int(quantity(container.get("resources", {}).get("limits", {}).get("memory", 0)))
        facts["sidecar"] = _sidecar_problem(pod)
        return facts | {"ip": pod["status"]["podIP"], "ready": is_ready(pod), "waiting": None, "memory_limit": limit}

    facts["restarting"] = is_restarting(pod)
    stuck = None
    if facts["older_config"] and exit_state:
        stuck = "it failed to start with an earlier configuration"
    elif not pvc and not facts["host"]:
        stuck = "it has no PVC, and Kubernetes creates one only for a new pod"
    waiting, failing = why_waiting(pod)
    # The scheduler checks volumes first, so it gives this reason only for a node where the volume could be used.
    facts["blocked_by_spread"] = "topology spread constraints" in condition(pod, "PodScheduled").get("message", "")
    startup_errors = {"bad_setting": None if stuck else refused_setting(log), "data_too_new": data_is_too_new(log)}
    return (
        facts
        | startup_errors
        | {"waiting": waiting, "failing": failing and not startup_errors["data_too_new"], "stuck": stuck}
    )


def _unschedulable_before(pod: Object, time: float) -> bool:
    scheduled = condition(pod, "PodScheduled")
    return scheduled.get("status") == "False" and (timestamp(scheduled["lastTransitionTime"]) < time)


def _sidecar_problem(pod: Object) -> str | None:
    if problem := pull_problem(pod):
        return problem
    for container in pod["status"]["containerStatuses"]:
        reason = container.get("state", {}).get("waiting", {}).get("reason", "")
        if container["name"] != "server" and re.search("CrashLoop|Error", reason):
            return f"cannot run its container {container['name']} ({reason})"
    return None


def _volume(pvc: Object | None) -> str:
    if pvc and not not_terminating(pvc):
        return "deleted"
    return "bound" if pvc and pvc["spec"].get("volumeName") else "none"


def _reported(cr: Object) -> list[Object]:
    """Return the pods that the previous run listed in status."""
    status = cr.get("status", {})
    return [*status.get("pods", []), *(node for shard in status.get("shards", []) for node in shard["nodes"])]


def _shard(item: Object) -> int:
    return int(item["metadata"]["labels"].get(SHARD_LABEL, 0))


def _ordinal(name: str) -> int:
    return int(name.rpartition("-")[2])


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        functions = (redis_layout, redis_members, redis_running_pods)
        return {function.__name__: function for function in functions}
