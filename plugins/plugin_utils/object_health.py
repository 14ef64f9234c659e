"""How any Kubernetes object really is, by its status. An object with nothing to wait for is Ready."""

from __future__ import annotations

from typing import NamedTuple

from ..module_utils.kube.pods import Object, condition

READY, PROGRESSING, FAILED = "Ready", "Progressing", "Failed"


class Health(NamedTuple):
    state: str
    message: str = ""
    reason: str = ""


def health_of(item: Object | None) -> Health:
    if not item:
        return Health(PROGRESSING, "it does not exist yet")
    status, generation = item.get("status") or {}, item["metadata"].get("generation")
    if "deletionTimestamp" in item["metadata"]:
        return Health(PROGRESSING, "it is being deleted")
    is_workload = item["apiVersion"] == "apps/v1" and item["kind"] in ("Deployment", "StatefulSet", "DaemonSet")
    if status.get("observedGeneration", None if is_workload else generation) != generation:
        return Health(PROGRESSING, "its controller has not seen the last change yet")
    if is_workload:
        return _of_pods(item, status)
    if item["kind"] == "PersistentVolumeClaim":  # Pending may last until a pod uses it, and that pod says so
        return Health(FAILED, "its volume is lost") if status.get("phase") == "Lost" else Health(READY)
    if item["kind"] == "Job":
        if _holds(item, "Failed"):
            return Health(FAILED, condition(item, "Failed").get("message", ""))
        return Health(READY) if _holds(item, "Complete") else Health(PROGRESSING, "it is running")
    ready = condition(item, "Ready") if isinstance(status.get("conditions"), list) else {}
    if not ready or status.get("phase") == "Succeeded":
        return Health(READY)
    if item["kind"] != "Pod" and ready.get("observedGeneration", generation) != generation:
        return Health(PROGRESSING, "its controller has not seen the last change yet")
    state = READY if _holds(item, "Ready") else FAILED if _holds(item, "Stalled") else PROGRESSING
    return Health(state, ready.get("message", ""), ready.get("reason", ""))


def why_not_running(pods: list[Object]) -> str:
    """For the first pod that is in trouble."""
    for pod in pods:
        name, status, scheduled = pod["metadata"]["name"], pod.get("status", {}), condition(pod, "PodScheduled")
        if scheduled.get("status") == "False":
            return f"{name} cannot be scheduled ({scheduled.get('message')})"
        for container in [*status.get("initContainerStatuses", []), *status.get("containerStatuses", [])]:
            reason = container.get("state", {}).get("waiting", {}).get("reason", "")
            ended = container.get("state", {}).get("terminated") or container.get("lastState", {}).get("terminated")
            if "Image" in reason:
                return f"{name} cannot pull the image {container['image']}"
            if ended and ended["exitCode"] and not container["ready"]:
                return f"{name} exits with status {ended['exitCode']}"
            if "Error" in reason:
                return f"{name} cannot start ({container['state']['waiting'].get('message', reason)})"
    return ""


def _of_pods(item: Object, status: Object) -> Health:
    if item["kind"] == "DaemonSet":
        wanted, names = (
            status["desiredNumberScheduled"],
            ("numberAvailable", "updatedNumberScheduled", "currentNumberScheduled"),
        )
    else:
        wanted, names = item["spec"]["replicas"], ("availableReplicas", "updatedReplicas", "replicas")
    available, updated, running = (status.get(name, 0) for name in names)
    strategy = item["spec"].get("updateStrategy", {})
    held_back = wanted if strategy.get("type") == "OnDelete" else strategy.get("rollingUpdate", {}).get("partition", 0)
    message = f"{min(available, wanted)} of {wanted} pods are available"
    if wanted == available == running and updated >= wanted - held_back:
        return Health(READY, message)
    is_stuck = condition(item, "Progressing").get("reason") == "ProgressDeadlineExceeded"
    return Health(FAILED if is_stuck else PROGRESSING, f"{message}, and {updated} up to date")


def _holds(item: Object, name: str) -> bool:
    return condition(item, name).get("status") == "True"
