"""Summarises a backup or restore Job and its pods. The result is JSON in the last container's termination message."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from ..module_utils.kube import pods
from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain

_STUCK_REASONS = ("Image", "ConfigError", "CrashLoop")


def job_state(jobs: list[Object], found: list[Object]) -> Object:
    """Summarises a backup or restore Job and its pods.

    Args:
        jobs: A list with the Job, or [] if it does not exist.
        found: The pods that have the Job's name in their label batch.kubernetes.io/job-name.

    Returns:
        The Job's state. It always has `phase`, `message` and `stuck`.
        phase: Absent, Waiting, Running, Succeeded, Failed, Ending (being deleted), or Lost (it completed, but its pod
            and so its result are gone).
        message: What the Job is doing, or why it failed.
        stuck: Its pod cannot run.
        foreign: A Job that rolecall does not manage has the name, so ours has to wait.
        result: What the Job returned, if it succeeded.
        pod: The name of its newest pod, or null.
        source: The location of the backup that it writes or reads.
    """
    if not jobs:
        return {"phase": "Absent", "message": "The Job is being created.", "stuck": False}
    job = plain(jobs[0])
    if job["metadata"].get("labels", {}).get("app.kubernetes.io/managed-by") != "rolecall":
        message = (
            f"Job {job['metadata']['name']} belongs to something else, so it is left as it is: "
            "choose another metadata.name. Delete that Job only if nothing needs it."
        )
        return {"phase": "Waiting", "message": message, "stuck": True, "foreign": True}
    uid = job["metadata"]["uid"]
    own = [pod for pod in plain(found) if pod["metadata"]["labels"].get("batch.kubernetes.io/controller-uid") == uid]
    pod = max(own, key=lambda pod: str(pod["metadata"]["creationTimestamp"]), default=None)
    annotations = pods.annotations_of(job)
    return {
        "stuck": False,
        "checksum": pods.annotations_of(job["spec"]["template"]).get(pods.TEMPLATE_CHECKSUM),
        "generation": int(annotations.get("rolecall.dev/generation", 0)),
        "source": json.loads(annotations.get("rolecall.dev/source", "{}")),
        "found": json.loads(annotations.get("rolecall.dev/found", "{}")),
        "pod": pod and pod["metadata"]["name"],
        "held": json.loads(pods.annotations_of(pod).get("rolecall.dev/held", "[]")) if pod else [],
    } | _phase(job, pod)


def _phase(job: Object, pod: Object | None) -> Object:
    name = f"Job {job['metadata']['name']}"
    status = pod.get("status", {}) if pod else {}
    if not pods.not_terminating(job):
        return {"phase": "Ending", "message": f"{name} is being replaced."}
    if status.get("phase") == "Succeeded":
        (ended,) = (each["state"]["terminated"] for each in status["containerStatuses"] if each["name"] == "job")
        if ended.get("message", "").startswith("{"):
            return {"phase": "Succeeded", "message": f"{name} is done.", "result": json.loads(ended["message"])}
    if pods.condition(job, "Complete").get("status") == "True":
        return {"phase": "Lost", "message": f"The result of {name} was deleted with its pod."}
    containers = status.get("initContainerStatuses", []) + status.get("containerStatuses", [])
    if (failed := pods.condition(job, "Failed")).get("status") == "True":
        if failed["reason"] == "DeadlineExceeded":
            message = f"It took over {job['spec']['activeDeadlineSeconds']} s, its time limit, and was stopped."
        else:
            message = _container_error(job, containers) or status.get("message") or failed["message"]
        return {"phase": "Failed", "message": message}
    started = any("waiting" not in each["state"] for each in containers)
    problem = _pod_problem(pod, containers) if pod else None
    doing = "is running" if started else "is starting" if pod else "has no pod yet"
    message = f"{name} {problem or doing}."
    if not (started or problem):
        metadata = job["metadata"]
        message += f" If this lasts, run `kubectl -n {metadata['namespace']} describe job/{metadata['name']}`."
    return {"phase": "Running" if started else "Waiting", "message": message, "stuck": bool(problem)}


def _container_error(job: Object, containers: list[Object]) -> str | None:
    """The error of the first container that failed. Sidecars come last, because they also fail when the pod stops."""
    init_containers = job["spec"]["template"]["spec"].get("initContainers", [])
    sidecars = [each["name"] for each in init_containers if "restartPolicy" in each]
    for container in sorted(containers, key=lambda each: each["name"] in sidecars):
        ended = container["state"].get("terminated", {})
        if ended.get("exitCode"):
            lines = ended.get("message", "").strip().splitlines()
            if lines and ended["exitCode"] < 128:
                return str(lines[-1][-1500:])
            return f"Its container {container['name']} ended with status {ended['exitCode']} ({ended.get('reason')})."
    return None


def _pod_problem(pod: Object, containers: list[Object]) -> str | None:
    """Why the pod cannot run, as a phrase that follows the Job's name, or None."""
    scheduled = pods.condition(pod, "PodScheduled")
    if scheduled.get("status") == "False":
        return f"cannot be scheduled ({scheduled.get('message')})"
    for container in containers:
        waiting = container["state"].get("waiting", {})
        if "Image" in waiting.get("reason", ""):
            advice = "; set the operator's ROLECALL_IMAGE" if container["name"] in ("prepare", "job") else ""
            return f"cannot pull the image {container['image']}{advice}"
        if any(word in waiting.get("reason", "") for word in _STUCK_REASONS):
            return f"cannot run its container {container['name']} ({waiting.get('message')})"
    return None


def job_environment_text(value: Any) -> str:
    """JSON for an environment variable, with `$` escaped so that Kubernetes does not expand $(NAME) in it.

    Args:
        value: Anything that JSON can hold.
    """
    return json.dumps(plain(value), sort_keys=True).replace("$", "\\u0024")


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {function.__name__: function for function in (job_environment_text, job_state)}
