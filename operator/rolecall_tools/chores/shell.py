"""Chooses the pod in which `rolecall shell` runs a store's own client, and builds one if a server's will not do."""

import pydantic

from rolecall.errors import UsageError
from rolecall.kube.objects import Kind, Object
from rolecall.status import conditions
from rolecall_tools.chores.progress import Progress, Stage
from rolecall_tools.chores.target import Target

POD = Kind("", "v1", "Pod", "pods", namespaced=True)
_COMPONENT = "app.kubernetes.io/component"
# What lets a server's pod be admitted and scheduled lets the client's too.
_LIKE_THE_SERVER = ("securityContext", "imagePullSecrets", "nodeSelector", "tolerations", "runtimeClassName")
_LONGEST_SESSION_SECONDS = 12 * 3600  # ends a pod whose command was killed before it could delete it
_RESOURCES = {"requests": {"cpu": "10m", "memory": "32Mi"}, "limits": {"cpu": "1", "memory": "512Mi"}}
_WILL_NOT_START = ("ErrImagePull", "ImagePullBackOff", "InvalidImageName", "CreateContainerConfigError")


class Shell(pydantic.BaseModel):
    """The entry `shell` of status.commands."""

    selector: dict[str, str] = pydantic.Field(min_length=1)
    prefer: dict[str, str] = {}
    container: str
    command: list[str] = pydantic.Field(min_length=1)
    needs_arguments: bool = pydantic.Field(False, alias="needsArguments")
    client_pod: Object = pydantic.Field({}, alias="clientPod")


async def server(target: Target, shell: Shell, name: str | None) -> Object:
    """The pod of that name, or else the best of the store's running pods."""
    params = {"labelSelector": ",".join(map("=".join, shell.selector.items()))}
    pods = (await target.client.request("GET", POD.path(target.key.namespace), params=params))["items"]
    running = {pod["metadata"]["name"]: pod for pod in pods if _runs(pod, shell.container)}
    names = ", ".join(running) or "none"
    if name:
        if name not in running:
            raise UsageError(f"--pod: {name} is not a running pod of {target.key}. These run: {names}.")
        return dict(running[name])
    preferred = [pod for pod in running.values() if shell.prefer.items() <= pod["metadata"]["labels"].items()]
    if not preferred:
        hint = f"Choose one with --pod: {names}." if running else f"See `rolecall status {target.typed}`."
        raise UsageError(f"No pod of {target.key} serves clients now. {hint}")
    return dict(min(preferred, key=lambda pod: conditions.condition(pod["status"], "Ready").get("status") != "True"))


def client_pod(target: Target, shell: Shell, server: Object) -> Object:
    """The manifest of a pod with the server's image, which no Service or controller of the store selects."""
    (original,) = (each for each in server["spec"]["containers"] if each["name"] == shell.container)
    given = (shell.client_pod.get("containers") or [{}])[0]
    container = {key: original[key] for key in ("image", "imagePullPolicy", "securityContext") if key in original}
    container |= {"name": "client", "resources": _RESOURCES} | given
    container["env"] = [{"name": "SERVER_POD", "value": server["metadata"]["name"]}, *given.get("env", [])]
    ours = ("rolecall.dev/", "statefulset.kubernetes.io/", "apps.kubernetes.io/", "controller-revision-hash")
    labels = {key: value for key, value in server["metadata"]["labels"].items() if not key.startswith(ours)}
    labels |= {_COMPONENT: "shell"}
    if shell.selector.items() <= labels.items():
        labels = {key: value for key, value in labels.items() if key not in shell.selector}
    spec = {key: server["spec"][key] for key in _LIKE_THE_SERVER if key in server["spec"]} | {
        "automountServiceAccountToken": False,
        "enableServiceLinks": False,
        "restartPolicy": "Never",
        "terminationGracePeriodSeconds": 1,
        "activeDeadlineSeconds": _LONGEST_SESSION_SECONDS,
    }
    metadata = {
        "generateName": f"{target.key.name}-shell-",
        "labels": labels,
        "ownerReferences": [target.key.reference(target.resource["metadata"]["uid"])],
    }
    spec |= shell.client_pod | {"containers": [container]}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}


def start_of(pod: Object, container: str) -> Progress:
    """How far a client pod has come."""
    if _runs(pod, container):
        return Progress(Stage.DONE, "")
    state = _state(pod, container)
    if "terminated" in state or pod["status"].get("phase") == "Failed":
        return Progress(Stage.FAILED, f"The client's pod has ended: {state.get('terminated') or pod['status']}")
    if (waiting := state.get("waiting", {})).get("reason") in _WILL_NOT_START:
        return Progress(Stage.FAILED, f"The client's pod cannot start: {waiting.get('message') or waiting['reason']}")
    return Progress(Stage.RUNNING, conditions.condition(pod["status"], "PodScheduled").get("message", ""))


def _runs(pod: Object, container: str) -> bool:
    return "running" in _state(pod, container) and "deletionTimestamp" not in pod["metadata"]


def _state(pod: Object, container: str) -> Object:
    found = pod["status"].get("containerStatuses") or []
    return next((each.get("state", {}) for each in found if each["name"] == container), {})
