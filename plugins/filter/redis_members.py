"""From pods to members: the few facts about each pod that the role decides by."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from ..module_utils.redis_topology import Node

Object = dict[str, Any]

SHARD_LABEL = "rolecall.dev/shard"
CHECKSUMS = {
    "rolecall.dev/template-checksum": "pod template",
    "rolecall.dev/config-checksum": "config",
    "rolecall.dev/acl-checksum": "credentials",
}


def redis_members(pods: list[Object], statefulsets: list[Object], formed: bool) -> list[Node]:
    """One member for each pod that the StatefulSets should have, whether or not it exists.

    `ip` is set only while the server can be asked. `replace` marks an outdated pod that serves nobody: OnDelete
    would keep it for ever, even after the mistake that stopped it has been corrected.
    """
    by_name = {pod["metadata"]["name"]: pod for pod in pods}
    members = []
    for statefulset in statefulsets:
        wanted = statefulset["spec"]["template"]["metadata"]
        for ordinal in range(statefulset["spec"]["replicas"]):
            name = f"{statefulset['metadata']['name']}-{ordinal}"
            member = {
                "pod": name,
                "shard": int(wanted["labels"][SHARD_LABEL]),
                "uid": None,
                "host": None,
                "ip": None,
                "ready": False,
                "outdated": [],
                "replace": False,
                "waiting": "does not exist yet",
                "bad_setting": None,
            }
            if name in by_name:
                member |= _pod_facts(by_name[name], wanted["annotations"], formed)
            members.append(member)
    return members


def _pod_facts(pod: Object, checksums: dict[str, str], formed: bool) -> Node:
    metadata, status = pod["metadata"], pod.get("status", {})
    placed = {"uid": metadata["uid"], "host": pod["spec"].get("nodeName")}
    if "deletionTimestamp" in metadata:
        return placed | {"waiting": "is terminating"}

    server: Object = next((each for each in status.get("containerStatuses", []) if each["name"] == "server"), {})
    conditions = {condition["type"]: condition for condition in status.get("conditions", [])}
    running = "running" in server.get("state", {}) and "podIP" in status
    ready = running and conditions.get("Ready", {}).get("status") == "True"
    stamped = metadata.get("annotations", {})
    outdated = [what for key, what in CHECKSUMS.items() if stamped.get(key) != checksums[key]]
    if outdated and not (running if formed else ready):
        return placed | {"outdated": outdated, "replace": True, "waiting": "is being replaced"}
    if running:
        return placed | {"outdated": outdated, "ip": status["podIP"], "ready": ready, "waiting": None}
    return placed | {"waiting": _why_waiting(server, conditions), "bad_setting": _bad_setting(server)}


def _last_exit(server: Object) -> Object:
    return dict(server.get("state", {}).get("terminated") or server.get("lastState", {}).get("terminated") or {})


def _why_waiting(server: Object, conditions: dict[str, Object]) -> str:
    scheduled = conditions.get("PodScheduled", {})
    if scheduled.get("status") == "False":
        return f"cannot be scheduled ({scheduled.get('message')})"
    waiting = server.get("state", {}).get("waiting", {})
    if "Image" in waiting.get("reason", ""):
        return f"cannot pull the image {server['image']} (check spec.version and spec.image)"
    if ended := _last_exit(server):
        return f"exited with status {ended['exitCode']} ({ended.get('reason')}; see kubectl logs)"
    return f"cannot start ({waiting['message']})" if waiting.get("message") else "is starting"


def _bad_setting(server: Object) -> str | None:
    """The line that the server refused, and its reason, from the end of its log."""
    log = _last_exit(server).get("message", "")
    # Redis 8 keeps a name that it does not know for its modules, and gives up only after loading them.
    if unknown := re.search(r"Unresolved Configuration\(s\) Detected:\n.*>>> '(.*)'", log):
        return f"{unknown[1]} (no such setting)"
    if refused := re.search(r">>> '(.*)'\n(.*)", log):
        return f"{refused[1]} ({refused[2]})"
    return None


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"redis_members": redis_members}
