"""Filters that reduce Kubernetes objects to members: one dict for each pod, with the facts that the role needs."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any

from ..module_utils.kube.pods import (
    Object,
    is_ready,
    is_running,
    last_exit,
    not_terminating,
    pod_name_of,
)
from ..module_utils.redis.log import damage, data_is_too_new, refused_setting
from ..module_utils.redis.topology import Node
from ..plugin_utils.members import Surroundings, member_facts

SHARD_LABEL = "rolecall.dev/shard"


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
    surroundings = Surroundings(found, _reported(cr), now - spec["healing"]["nodeGraceSeconds"])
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
        statefulset = existing.get(name.rpartition("-")[0])
        member = member_facts(name, pod, pvc, None if gone else wanted_annotations, statefulset, surroundings)
        leaving = gone or shard >= shards or _ordinal(name) >= pods_per_shard
        members.append(member | _log_facts(pod, member) | {"shard": shard, "leaving": leaving, "gone": gone})
    return members


def _log_facts(pod: Object | None, member: Node) -> Node:
    """Return what the last words of a server that has stopped say about its settings and its data."""
    facts: Node = {"bad_setting": None, "damage": None, "data_too_new": False}
    log = last_exit(pod).get("message", "") if pod and not member["terminating"] else ""
    if member["crashed"]:
        facts["damage"] = damage(log)
    if log and not member["ip"]:
        facts |= {
            "bad_setting": None if member["stuck"] else refused_setting(log),
            "data_too_new": data_is_too_new(log),
        }
    return facts | {"failing": member["failing"] and not facts["data_too_new"]}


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
