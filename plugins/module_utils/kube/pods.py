"""Facts about a store's pods, PVCs and Kubernetes nodes. The store's own container is named `server`."""

from __future__ import annotations

from datetime import datetime
from typing import Any

Object = dict[str, Any]

ZONE_LABEL = "topology.kubernetes.io/zone"
ROLE_LABEL = "rolecall.dev/role"
TEMPLATE_CHECKSUM = "rolecall.dev/template-checksum"
PULLS = "rolecall.dev/pulls"  # a checksum of the images and pull secrets, which TEMPLATE_CHECKSUM leaves out
CREATED_FOR = "rolecall.dev/created-for"  # the operator writes it on each object that a run creates


def not_terminating(item: Object) -> bool:
    return "deletionTimestamp" not in item["metadata"]


def keeps_data(pvc: Object | None) -> bool:
    """Whether the PVC will still have its data after its pod has ended."""
    return bool(pvc and not_terminating(pvc) and pvc.get("status", {}).get("phase") != "Lost")


def annotations_of(item: Object) -> dict[str, str]:
    return item["metadata"].get("annotations") or {}


def condition(item: Object, name: str) -> Object:
    return next((each for each in item.get("status", {}).get("conditions", []) if each["type"] == name), {})


def is_ready(item: Object) -> bool:
    return condition(item, "Ready").get("status") == "True"


def unready_before(item: Object, time: float) -> bool:
    """Whether the pod or node is not ready, and has been so since before `time`."""
    changed = condition(item, "Ready").get("lastTransitionTime")
    return not is_ready(item) and bool(changed) and timestamp(changed) < time


def timestamp(text: object) -> float:
    return datetime.fromisoformat(str(text)).timestamp()


def created(item: Object) -> float:
    return timestamp(item["metadata"]["creationTimestamp"])


def server(pod: Object) -> Object:
    """The container status of the store's server, or {} if there is none yet."""
    return next((each for each in pod.get("status", {}).get("containerStatuses", []) if each["name"] == "server"), {})


def is_running(pod: Object) -> bool:
    return not_terminating(pod) and "running" in server(pod).get("state", {}) and "podIP" in pod["status"]


def address_of(pod: Object | None) -> str | None:
    """The IP address of a running server. A terminating pod counts, because a primary serves until it is replaced."""
    is_running = pod and "running" in server(pod).get("state", {})
    return pod["status"].get("podIP") if pod and is_running else None


def selected_pod(service: Object | None) -> str | None:
    """The pod that a Service selects by its name, or None.

    Args:
        service: A Service, or None.
    """
    selector = service["spec"].get("selector") if service else None
    return (selector or {}).get("statefulset.kubernetes.io/pod-name")


def last_exit(pod: Object) -> Object:
    """The `terminated` state of the server's latest exit, or {} if it has never exited."""
    found = server(pod)
    return dict(found.get("state", {}).get("terminated") or found.get("lastState", {}).get("terminated") or {})


def why_waiting(pod: Object) -> tuple[str, bool]:
    """Why the server is not running, as a phrase that follows the pod's name, and whether a person must step in."""
    scheduled = condition(pod, "PodScheduled")
    if scheduled.get("status") == "False":
        return f"cannot be scheduled ({scheduled.get('message')})", False
    if problem := pull_problem(pod):
        return problem, True
    waiting = server(pod).get("state", {}).get("waiting", {})
    if ended := last_exit(pod):
        return f"exited with status {ended['exitCode']} ({ended.get('reason')}; see kubectl logs)", True
    return (f"cannot start ({waiting['message']})", False) if waiting.get("message") else ("is starting", False)


def pull_problem(pod: Object) -> str | None:
    """Which image of the pod cannot be pulled and why, as a phrase that follows the pod's name, or None."""
    status = pod.get("status", {})
    for container in status.get("initContainerStatuses", []) + status.get("containerStatuses", []):
        waiting = container.get("state", {}).get("waiting", {})
        if "Image" in waiting.get("reason", ""):
            fields = "spec.version and spec.image" if container["name"] == "server" else "the images in the spec"
            # The kubelet puts "Back-off pulling image ..." before the same error between its attempts.
            said = waiting.get("message", "").rpartition("ErrImagePull: ")[2] or waiting["reason"]
            return (
                f"cannot pull the image {container['image']} ({said}; check {fields}, and the operator's --registry "
                "and --image-pull-secret)"
            )
    return None


def pulls_differently(pod: Object | None, statefulset: Object | None) -> bool:
    """Whether the pod cannot pull an image, and a new pod would use another registry or other pull secrets."""
    if not (pod and statefulset and pull_problem(pod)):
        return False
    return annotations_of(pod).get(PULLS) != annotations_of(statefulset["spec"]["template"]).get(PULLS)


def pod_name_of(pvc: Object) -> str:
    """The name of the pod that a data PVC is for. The PVC is data-POD, or dataN-POD after a restore in place."""
    return str(pvc["metadata"]["name"]).partition("-")[2]


def node_of(pod: Object | None, pvc: Object | None) -> str | None:
    """The pod's node. A pod that is not scheduled has none, so then it is the node selected for its local volume."""
    scheduled: str | None = pod["spec"].get("nodeName") if pod else None
    return scheduled or (annotations_of(pvc).get("volume.kubernetes.io/selected-node") if pvc else None)


def node_names(pods: list[Object], pvcs: list[Object]) -> list[str]:
    """The names of the nodes that the store's pods and PVCs are on. Listing all nodes can be too much for a run."""
    named = [*(node_of(pod, None) for pod in pods), *(node_of(None, pvc) for pvc in pvcs)]
    return sorted(set(filter(None, named)))


def zones(nodes: list[Object] | None, reported: list[Object]) -> dict[str, str | None]:
    """The zone of each node, by name. `reported` are the pods' entries in status, so most runs need not read nodes."""
    known = {entry["host"]: entry.get("zone") for entry in reported if "host" in entry}
    return known | {
        node["metadata"]["name"]: node["metadata"].get("labels", {}).get(ZONE_LABEL) for node in nodes or []
    }


def must_read_nodes(pods: list[Object], reported: list[Object]) -> bool:
    """Whether the nodes must be read. The zones in status are enough until a pod moves or is not ready."""
    known = zones(None, reported)
    return any(pod["spec"].get("nodeName") not in known or not is_ready(pod) for pod in pods)
