"""From a Job and its pods to how it stands. Its last container leaves its result, as JSON, in its last words."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from ..module_utils.kube import pods
from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain

_HINDRANCES = ("Image", "ConfigError", "CrashLoop")


def job_state(jobs: list[Object], found: list[Object]) -> Object:
    """`phase` is Absent, Waiting, Running, Succeeded, Failed, Ending, or Lost if the result went with its pod.

    A Job that only has the name that we need is `foreign`. Ours waits for it to go.
    """
    if not jobs:
        return {"phase": "Absent", "message": "The Job is being made.", "stuck": False}
    job = plain(jobs[0])
    if job["metadata"].get("labels", {}).get("app.kubernetes.io/managed-by") != "rolecall":
        message = (
            f"Job {job['metadata']['name']} belongs to something else, so it is left as it is: "
            "choose another metadata.name, or delete it."
        )
        return {"phase": "Waiting", "message": message, "stuck": True, "foreign": True}
    uid = job["metadata"]["uid"]
    own = [pod for pod in plain(found) if pod["metadata"]["labels"].get("batch.kubernetes.io/controller-uid") == uid]
    pod = max(own, key=lambda pod: str(pod["metadata"]["creationTimestamp"]), default=None)
    notes = pods.annotations_of(job)
    return {
        "stuck": False,
        "checksum": pods.annotations_of(job["spec"]["template"]).get(pods.TEMPLATE_CHECKSUM),
        "generation": int(notes.get("rolecall.dev/generation", 0)),
        "source": json.loads(notes.get("rolecall.dev/source", "{}")),
        "found": json.loads(notes.get("rolecall.dev/found", "{}")),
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
        return {"phase": "Lost", "message": f"The result of {name} is gone."}
    containers = status.get("initContainerStatuses", []) + status.get("containerStatuses", [])
    if (failed := pods.condition(job, "Failed")).get("status") == "True":
        late = (
            f"It took over {job['spec']['activeDeadlineSeconds']} s." if failed["reason"] == "DeadlineExceeded" else ""
        )
        return {
            "phase": "Failed",
            "message": late or _last_words(job, containers) or status.get("message") or failed["message"],
        }
    started = any("waiting" not in each["state"] for each in containers)
    hindrance = _hindrance(pod, containers) if pod else None
    doing = "is running" if started else "is starting" if pod else "has no pod yet"
    message = f"{name} {hindrance or doing}." + (
        "" if started or hindrance else " If this lasts, see `kubectl describe`."
    )
    return {"phase": "Running" if started else "Waiting", "message": message, "stuck": bool(hindrance)}


def _last_words(job: Object, containers: list[Object]) -> str | None:
    """Sidecars come last, since they fail too when they are stopped with the pod."""
    first = job["spec"]["template"]["spec"].get("initContainers", [])
    sidecars = [each["name"] for each in first if "restartPolicy" in each]
    for container in sorted(containers, key=lambda each: each["name"] in sidecars):
        ended = container["state"].get("terminated", {})
        if ended.get("exitCode"):
            words = ended.get("message", "").strip().splitlines()
            if words and ended["exitCode"] < 128:
                return str(words[-1][-1500:])
            return f"Its container {container['name']} ended with status {ended['exitCode']} ({ended.get('reason')})."
    return None


def _hindrance(pod: Object, containers: list[Object]) -> str | None:
    scheduled = pods.condition(pod, "PodScheduled")
    if scheduled.get("status") == "False":
        return f"cannot be scheduled ({scheduled.get('message')})"
    for container in containers:
        waiting = container["state"].get("waiting", {})
        if "Image" in waiting.get("reason", ""):
            advice = (
                "" if container["name"] in ("restore", "server", "unlock") else "; set the operator's ROLECALL_IMAGE"
            )
            return f"cannot pull the image {container['image']}{advice}"
        if any(word in waiting.get("reason", "") for word in _HINDRANCES):
            return f"cannot run its container {container['name']} ({waiting.get('message')})"
    return None


def job_environment_text(value: Any) -> str:
    """JSON in which Kubernetes finds no $(NAME) to expand."""
    return json.dumps(plain(value), sort_keys=True).replace("$", "\\u0024")


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {function.__name__: function for function in (job_environment_text, job_state)}
