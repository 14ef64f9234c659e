"""From Kubernetes objects to members: the few facts about each pod that the role decides by."""

from __future__ import annotations

import re
from collections.abc import Callable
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
    must_read_nodes,
    node_of,
    not_terminating,
    timestamp,
    unready_before,
    why_waiting,
    zones,
)
from ..module_utils.redis.log import damage, data_is_too_new, refused_setting
from ..module_utils.redis.topology import Node
from ..plugin_utils.quantities import quantity

SHARD_LABEL = "rolecall.dev/shard"
CONFIG_REVISION = "rolecall.dev/config-revision"

_ABSENT: Node = {
    **dict.fromkeys(("uid", "host", "ip", "bad_setting", "stuck", "sidecar", "template", "damage")),
    **dict.fromkeys(("ready", "outdated", "older_config", "failing", "terminating", "data_too_new"), False),
    **dict.fromkeys(("scheduled", "crowded_out", "has_been_ready", "crashed", "restarting"), False),
    "waiting": "does not exist yet",
    "memory_limit": 0,
}


def redis_layout(statefulsets: list[Object], claims: list[Object], spec: Object) -> list[Object]:
    """How many pods each shard runs now: what the spec asks for, and any more that may still hold data.

    Volumes count too, so retained data is found again even if the spec has fewer shards or replicas than it had.
    A shard's only pod gets a replica for as long as its claim is being deleted, so that the data has a place to go.
    """
    pods = dict.fromkeys(range(spec["shards"]), spec["replicasPerShard"] + 1)
    sizes = {}
    for statefulset in filter(not_terminating, statefulsets):
        shard = _shard(statefulset)
        pods[shard] = max(pods.get(shard, 0), statefulset["spec"]["replicas"])
        # The claim template can never change; the claims themselves are grown instead.
        sizes[shard] = statefulset["spec"]["volumeClaimTemplates"][0]["spec"]["resources"]["requests"]["storage"]
    for claim in filter(not_terminating, claims):
        if not re.fullmatch(r"data-.+-shard-\d+-\d{1,2}", claim["metadata"]["name"]):
            continue  # someone's copy, labels and all
        pods[_shard(claim)] = max(pods.get(_shard(claim), 0), _ordinal(claim["metadata"]["name"]) + 1)
    for claim in claims:
        if not not_terminating(claim) and re.fullmatch(r"data-.+-shard-\d+-0", claim["metadata"]["name"]):
            shard = _shard(claim)
            if shard in sizes and shard < spec["shards"]:
                pods[shard] = max(pods[shard], 2)
    return [
        {"shard": shard, "pods": pods[shard], "size": sizes.get(shard, spec["storage"]["size"])}
        for shard in sorted(pods)
    ]


def redis_hosts_needed(pods: list[Object], cr: Object) -> bool:
    return must_read_nodes(pods, _reported(cr))


def redis_running_pods(pods: list[Object]) -> list[str]:
    """The names of the pods whose server runs, the ready ones first."""
    running = filter(is_running, pods)
    return [pod["metadata"]["name"] for pod in sorted(running, key=is_ready, reverse=True)]


def redis_members(found: Object, statefulsets: list[Object], cr: Object, now: float) -> list[Node]:
    """One member for each pod that the StatefulSets should have, and for each that is left over from them (`gone`).

    `found` has the pods, the claims, and the hosts or null. `ip` is set only while the server can be asked.
    """
    spec = cr["spec"]
    pods = {pod["metadata"]["name"]: pod for pod in found["pods"]}
    claims = {claim["metadata"]["name"].removeprefix("data-"): claim for claim in found["claims"]}
    hosts = None if found["hosts"] is None else {host["metadata"]["name"]: host for host in found["hosts"]}
    zone_of = zones(found["hosts"], _reported(cr))
    wanted = {
        f"{statefulset['metadata']['name']}-{ordinal}": (
            _shard(statefulset),
            statefulset["spec"]["template"]["metadata"]["annotations"],
        )
        for statefulset in statefulsets
        for ordinal in range(statefulset["spec"]["replicas"])
    }
    members = []
    for name in [*wanted, *sorted(pods.keys() - wanted.keys())]:
        pod, claim, gone = pods.get(name), claims.get(name), name not in wanted
        shard, stamps = (_shard(pods[name]), {}) if gone else wanted[name]
        member = _ABSENT | (_pod_facts(pod, stamps, claim, gone) if pod else {})
        host = node_of(pod, claim)
        grace_start = now - spec["healing"]["nodeGraceSeconds"]
        # A network volume names the node that it was made for, which may have gone long ago.
        tied = member["scheduled"] or bool(pod and _unschedulable_before(pod, grace_start))
        lost = bool(tied and hosts is not None and host and not member["ready"]) and (
            not hosts or host not in hosts or unready_before(hosts[host], grace_start)
        )
        leaving = gone or shard >= spec["shards"] or _ordinal(name) > spec["replicasPerShard"]
        placed = {"host": host or None, "zone": zone_of.get(host or "") or host or None, "lost": lost}
        members.append(
            member | placed | {"pod": name, "shard": shard, "leaving": leaving, "gone": gone, "volume": _volume(claim)}
        )
    return members


def _pod_facts(pod: Object, stamps: dict[str, str], claim: Object | None, gone: bool) -> Node:
    facts = {"uid": pod["metadata"]["uid"], "host": pod["spec"].get("nodeName"), "scheduled": "nodeName" in pod["spec"]}
    if gone or not not_terminating(pod):
        return facts | {"terminating": True, "waiting": "is terminating"}

    stamped = annotations_of(pod)
    facts["outdated"] = stamped.get(TEMPLATE_CHECKSUM) != stamps[TEMPLATE_CHECKSUM]
    facts["older_config"] = stamped.get(CONFIG_REVISION) != stamps[CONFIG_REVISION]
    facts |= {"template": stamped.get(TEMPLATE_CHECKSUM), "has_been_ready": has_been_ready(pod)}
    ended = last_exit(pod)
    log = ended.get("message", "")
    if has_crashed(pod) and not is_ready(pod):
        facts |= {"crashed": True, "damage": damage(log)}
    if is_running(pod):
        (container,) = (each for each in pod["spec"]["containers"] if each["name"] == "server")
        limit = int(quantity(container.get("resources", {}).get("limits", {}).get("memory", 0)))
        facts["sidecar"] = _sidecar_trouble(pod)
        return facts | {"ip": pod["status"]["podIP"], "ready": is_ready(pod), "waiting": None, "memory_limit": limit}

    facts["restarting"] = is_restarting(pod)
    stuck = None
    if facts["older_config"] and ended:
        stuck = "it failed with an earlier configuration"
    elif not claim and not facts["host"]:
        stuck = "it has no volume claim, and only a new pod gets one"
    waiting, failing = why_waiting(pod)
    # The scheduler tries volumes first, so it gives this reason only for a node where the volume could be used.
    facts["crowded_out"] = "topology spread constraints" in condition(pod, "PodScheduled").get("message", "")
    trouble = {"bad_setting": None if stuck else refused_setting(log), "data_too_new": data_is_too_new(log)}
    return facts | trouble | {"waiting": waiting, "failing": failing and not trouble["data_too_new"], "stuck": stuck}


def _unschedulable_before(pod: Object, time: float) -> bool:
    scheduled = condition(pod, "PodScheduled")
    return scheduled.get("status") == "False" and (timestamp(scheduled["lastTransitionTime"]) < time)


def _sidecar_trouble(pod: Object) -> str | None:
    for container in pod["status"]["containerStatuses"]:
        reason = container.get("state", {}).get("waiting", {}).get("reason", "")
        if container["name"] != "server" and re.search("Image|CrashLoop|Error", reason):
            return f"cannot run its container {container['name']} ({reason})"
    return None


def _volume(claim: Object | None) -> str:
    if claim and not not_terminating(claim):
        return "deleted"
    return "bound" if claim and claim["spec"].get("volumeName") else "none"


def _reported(cr: Object) -> list[Object]:
    return [node for shard in cr.get("status", {}).get("shards", []) for node in shard["nodes"]]


def _shard(item: Object) -> int:
    return int(item["metadata"]["labels"][SHARD_LABEL])


def _ordinal(name: str) -> int:
    return int(name.rpartition("-")[2])


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        functions = (redis_hosts_needed, redis_layout, redis_members, redis_running_pods)
        return {function.__name__: function for function in functions}
