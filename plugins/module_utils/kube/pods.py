"""Facts about a store's pods, volume claims and Kubernetes nodes. The store's own container is named `server`."""

from __future__ import annotations

from datetime import datetime
from typing import Any

Object = dict[str, Any]

ZONE_LABEL = "topology.kubernetes.io/zone"
TEMPLATE_CHECKSUM = "rolecall.dev/template-checksum"
CREATED_FOR = "rolecall.dev/created-for"  # the operator writes it on each object that a run creates


def not_terminating(item: Object) -> bool:
    return "deletionTimestamp" not in item["metadata"]


def annotations_of(item: Object) -> dict[str, str]:
    return item["metadata"].get("annotations") or {}


def condition(item: Object, name: str) -> Object:
    return next((each for each in item.get("status", {}).get("conditions", []) if each["type"] == name), {})


def is_ready(item: Object) -> bool:
    return condition(item, "Ready").get("status") == "True"


def unready_before(item: Object, time: float) -> bool:
    changed = condition(item, "Ready").get("lastTransitionTime")
    return not is_ready(item) and bool(changed) and timestamp(changed) < time


def timestamp(text: object) -> float:
    return datetime.fromisoformat(str(text)).timestamp()


def created(item: Object) -> float:
    return timestamp(item["metadata"]["creationTimestamp"])


def server(pod: Object) -> Object:
    return next((each for each in pod.get("status", {}).get("containerStatuses", []) if each["name"] == "server"), {})


def is_running(pod: Object) -> bool:
    return not_terminating(pod) and "running" in server(pod).get("state", {}) and "podIP" in pod["status"]


def last_exit(pod: Object) -> Object:
    found = server(pod)
    return dict(found.get("state", {}).get("terminated") or found.get("lastState", {}).get("terminated") or {})


def why_waiting(pod: Object) -> tuple[str, bool]:
    """In words, and whether waiting is unlikely to help."""
    scheduled = condition(pod, "PodScheduled")
    if scheduled.get("status") == "False":
        return f"cannot be scheduled ({scheduled.get('message')})", False
    waiting = server(pod).get("state", {}).get("waiting", {})
    if "Image" in waiting.get("reason", ""):
        return f"cannot pull the image {server(pod)['image']} (check spec.version and spec.image)", True
    if ended := last_exit(pod):
        return f"exited with status {ended['exitCode']} ({ended.get('reason')}; see kubectl logs)", True
    return (f"cannot start ({waiting['message']})", False) if waiting.get("message") else ("is starting", False)


def node_of(pod: Object | None, claim: Object | None) -> str | None:
    """A pod that waits for the node of its local volume has no node of its own."""
    scheduled: str | None = pod["spec"].get("nodeName") if pod else None
    return scheduled or (annotations_of(claim).get("volume.kubernetes.io/selected-node") if claim else None)


def node_names(pods: list[Object], claims: list[Object]) -> list[str]:
    """The nodes that matter to a store. A list of all nodes can be too large for a run."""
    named = [*(node_of(pod, None) for pod in pods), *(node_of(None, claim) for claim in claims)]
    return sorted(set(filter(None, named)))


def zones(hosts: list[Object] | None, reported: list[Object]) -> dict[str, str | None]:
    """By node. `reported` are the entries of status, which spare most runs from reading the nodes."""
    known = {entry["host"]: entry.get("zone") for entry in reported if "host" in entry}
    return known | {
        host["metadata"]["name"]: host["metadata"].get("labels", {}).get(ZONE_LABEL) for host in hosts or []
    }


def must_read_nodes(pods: list[Object], reported: list[Object]) -> bool:
    """Whether the Kubernetes nodes must be read: status has the zones, until a pod moves or is unwell."""
    known = zones(None, reported)
    return any(pod["spec"].get("nodeName") not in known or not is_ready(pod) for pod in pods)
