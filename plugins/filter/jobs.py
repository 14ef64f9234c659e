"""Summarises a backup or restore Job and its pods. The result is JSON in the last container's termination message."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from ..module_utils.kube import pods
from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from .pod_refusals import pod_refusal

RESULT = "rolecall.dev/result"  # on a Job whose pod had to be removed
_STUCK_REASONS = ("Image", "ConfigError", "CrashLoop")


def job_state(jobs: list[Object], found: list[Object]) -> Object:
    """Summarises a backup or restore Job and its pods.

    Args:
        jobs: A list with the Job, or [] if it does not exist.
        found: The pods that have the Job's name in their label batch.kubernetes.io/job-name.

    Returns:
        The Job's state. It always has `phase`, `message` and `stuck`.
        phase: Absent, Waiting, Running, Succeeded, Failed, Ending (being deleted), or Lost (it must run again, because
            its result is gone or it never had a pod). It has succeeded once the container `job` has.
        message: What the Job is doing, or why it failed.
        stuck: Its pod cannot run.
        foreign: A Job that rolecall does not manage has the name, so ours has to wait.
        result: What the Job returned, if it succeeded.
        lacks_pod: It is waiting for Kubernetes to create a pod. Pass the state to `job_refusal` to learn why.
        requeue_after: When to look again, if no watched object would show a change.
        pod_runs: A pod of the Job has not ended yet.
        stop: The patch that ends a pod which only a sidecar keeps running, or null.
        pod: The name of its newest pod, or null.
        source: The location of the backup that it writes or reads.
    """
    if not jobs:
        return {"phase": "Absent", "message": "The Job is being created.", "stuck": False, "requeue_after": "5s"}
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
        "uid": uid,
        "pod_runs": any(map(_runs, own)),
        "stop": _stop(job, own),
        "checksum": pods.annotations_of(job["spec"]["template"]).get(pods.TEMPLATE_CHECKSUM),
        "generation": int(annotations.get("rolecall.dev/generation", 0)),
        "source": json.loads(annotations.get("rolecall.dev/source", "{}")),
        "found": json.loads(annotations.get("rolecall.dev/found", "{}")),
        "pod": pod and pod["metadata"]["name"],
        "held": json.loads(pods.annotations_of(pod).get("rolecall.dev/held", "[]")) if pod else [],
    } | _phase(job, pod, _saved_result(job) or _result(own))


def job_refusal(state: Object, events: list[Object]) -> Object:
    """Returns a Job's state, with the reason why Kubernetes refuses its pod if there is one. See `refused_job`.

    Args:
        state: The result of `job_state`.
        events: The Events about the Job.
    """
    refusal = pod_refusal({"metadata": {"uid": state["uid"]}}, events).removeprefix("Error creating: ")
    return dict(plain(state)) | (refused_job(refusal, "the Job's pod") if refusal else {})


def refused_job(refusal: str, what: str) -> Object:
    """Returns the state of a Job that cannot start, because Kubernetes refuses something that it needs.

    Args:
        refusal: Kubernetes' own words.
        what: The thing that it refuses, such as "the Job".

    Returns:
        A state like that of `job_state`.
        refused: Always true. The resource is to be reported as Stalled.
    """
    message = f"Kubernetes refuses {what}, and it is tried again by itself: {str(refusal).strip().rstrip('.')}."
    return {"phase": "Waiting", "message": message, "stuck": True, "refused": True, "requeue_after": "10s"}


def _phase(job: Object, pod: Object | None, result: str | None) -> Object:
    metadata = job["metadata"]
    name = f"Job {metadata['name']}"
    if not pods.not_terminating(job):
        return {"phase": "Ending", "message": f"{name} is being replaced."}
    if result:
        return {"phase": "Succeeded", "message": f"{name} is done.", "result": json.loads(result)}
    if _has(job, "Complete") or RESULT in pods.annotations_of(job):
        return {"phase": "Lost", "message": f"The result of {name} was deleted with its pod."}
    if _has(job, "Failed"):
        return _failure(job, pod)
    advice = f"If this lasts, run `kubectl -n {metadata['namespace']} describe job/{metadata['name']}`."
    if not (pod and _runs(pod)):
        doing = "is ending, or waits to try again" if pod else "has no pod yet"
        phase = "Running" if pod else "Waiting"
        return {"phase": phase, "message": f"{name} {doing}. {advice}", "lacks_pod": True, "requeue_after": "5s"}
    started = any("waiting" not in each["state"] for each in _containers(pod))
    problem = _pod_problem(pod, _containers(pod))
    message = f"{name} {problem}." if problem else f"{name} is running." if started else f"{name} is starting. {advice}"
    return {"phase": "Running" if started else "Waiting", "message": message, "stuck": bool(problem)}


def _failure(job: Object, pod: Object | None) -> Object:
    failed = pods.condition(job, "Failed")
    if failed["reason"] != "DeadlineExceeded":
        status = pod.get("status", {}) if pod else {}
        evicted = status.get("message") if status.get("reason") == "Evicted" else None
        error = evicted or (pod and _container_error(job, pod)) or status.get("message")
        return {"phase": "Failed", "message": error or failed["message"]}
    if not (pod or job["status"].get("failed")):
        return {"phase": "Lost", "message": f"Job {job['metadata']['name']} got no pod within its time limit."}
    limit = job["spec"]["activeDeadlineSeconds"]
    return {"phase": "Failed", "message": f"It took over {limit} s, its time limit, and was stopped."}


def _stop(job: Object, own: list[Object]) -> Object | None:
    """A sidecar that is an ordinary container, as a service mesh may inject, keeps a pod running after ours has ended.

    After a success, the Job keeps the result and is suspended, which deletes the pod and starts no other. After a
    failure the pod gets a deadline that has passed. It then fails like any other, with its logs and the Job's retries.
    """
    if _has(job, "Complete") or _has(job, "Failed") or job["spec"].get("suspend") or not pods.not_terminating(job):
        return None
    for pod in own:
        if len(pod["spec"]["containers"]) == 1 or not _ended(pod):
            continue
        if result := _result([pod]):
            saved = {"annotations": {RESULT: f"{job['metadata']['uid']} {result}"}}
            return _patch("batch/v1", "Job", job, saved, {"suspend": True})
        if _runs(pod) and pod["spec"].get("activeDeadlineSeconds") != 1:
            return _patch("v1", "Pod", pod, {}, {"activeDeadlineSeconds": 1})
    return None


def _patch(api_version: str, kind: str, item: Object, metadata: Object, spec: Object) -> Object:
    identity = {key: item["metadata"][key] for key in ("name", "namespace", "uid")}
    return {"apiVersion": api_version, "kind": kind, "metadata": identity | metadata, "spec": spec}


def _saved_result(job: Object) -> str | None:
    """The result in the Job's annotation. It does not count for a copy of the Job, whose volumes may lack the data."""
    uid, _, result = pods.annotations_of(job).get(RESULT, "").partition(" ")
    return result if uid == job["metadata"]["uid"] else None


def _result(own: list[Object]) -> str | None:
    messages = (each.get("message", "") for each in map(_ended, own) if each.get("exitCode") == 0)
    return next((str(message) for message in messages if message.startswith("{")), None)


def _ended(pod: Object) -> Object:
    """The `terminated` state of the container `job`, or {}."""
    return next((each["state"].get("terminated", {}) for each in _containers(pod) if each["name"] == "job"), {})


def _containers(pod: Object) -> list[Object]:
    status = pod.get("status", {})
    return [*status.get("initContainerStatuses", []), *status.get("containerStatuses", [])]


def _runs(pod: Object) -> bool:
    return pod.get("status", {}).get("phase") not in ("Succeeded", "Failed")


def _has(job: Object, condition: str) -> bool:
    return pods.condition(job, condition).get("status") == "True"


def _container_error(job: Object, pod: Object) -> str | None:
    """The error of the first container that failed. Sidecars come last, because they also fail when the pod stops."""
    init_containers = job["spec"]["template"]["spec"].get("initContainers", [])
    steps = [*(each["name"] for each in init_containers if "restartPolicy" not in each), "job"]
    for container in sorted(_containers(pod), key=lambda each: each["name"] not in steps):
        ended = container["state"].get("terminated", {})
        if ended.get("exitCode"):
            lines = ended.get("message", "").strip().splitlines()
            if lines and ended["exitCode"] < 128:
                return str(lines[-1][-1500:])
            reason = ended.get("reason")
            advice = " Raise its memory limit in spec.backup.podTemplate." if reason == "OOMKilled" else ""
            return f"Its container {container['name']} ended with status {ended['exitCode']} ({reason}).{advice}"
    return None


def _scheduling_advice(pod: Object, message: str) -> str:
    if "ephemeral-storage" in message:
        return "; lower that request of the container job in spec.backup.podTemplate"
    if "node affinity" in message and "volume" in message.lower():
        volumes = pod["spec"].get("volumes", [])
        claims = [each["persistentVolumeClaim"]["claimName"] for each in volumes if "persistentVolumeClaim" in each]
        return (
            f"; PVC {' or '.join(claims)} is tied to a node or zone that takes no pod. Start that node if it is down. "
            "If it is cordoned, uncordon it, unless the store is moving the PVC. If it is gone for good, so are the "
            "PVC's files: delete the PVC"
        )
    return ""


def _pod_problem(pod: Object, containers: list[Object]) -> str | None:
    """Why the pod cannot run, as a phrase that follows the Job's name, or None."""
    scheduled = pods.condition(pod, "PodScheduled")
    if scheduled.get("status") == "False":
        return (
            f"cannot be scheduled ({scheduled.get('message')}){_scheduling_advice(pod, scheduled.get('message', ''))}"
        )
    for container in containers:
        waiting = container["state"].get("waiting", {})
        if "Image" in waiting.get("reason", ""):
            setting = "ROLECALL_IMAGE" if container["name"] in ("prepare", "job") else "registry"
            advice = f"check the operator's {setting} and its pull secrets"
            return f"cannot pull the image {container['image']} ({waiting.get('message')}); {advice}"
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
        functions = (job_environment_text, job_refusal, job_state, refused_job)
        return {function.__name__: function for function in functions}
