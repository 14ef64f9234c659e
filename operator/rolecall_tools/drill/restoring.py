"""Deletes a case's namespace and recreates it on its old volumes, as a Velero restore does."""

import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable

from rolecall.kube import manifests
from rolecall.kube.client import MERGE_PATCH, ApiError
from rolecall.kube.objects import Key, Kind, Object
from rolecall_tools.drill import snapshot, user_actions
from rolecall_tools.drill.context import DrillContext

_PV = Kind("", "v1", "PersistentVolume", "persistentvolumes", namespaced=False)
_PVC = "PersistentVolumeClaim"
_RESTORED_FIRST = (_PVC, "ServiceAccount", "Secret", "ConfigMap")  # what pods need
_BINDING_ANNOTATIONS = ("pv.kubernetes.io/bind-completed", "pv.kubernetes.io/bound-by-controller")

Wait = Callable[[float, list[str]], Awaitable[None]]  # sleeps, or raises with these reasons if the time is up


async def restore(context: DrillContext, namespace: str, wait: Wait) -> int:
    """Returns the number of restored objects. The operator must be stopped, so that no finalizer deletes data."""
    client = context.client
    found = list((await snapshot.snapshot(client, namespace, context.kinds, ())).values())
    keys = [await manifests.locate(client, each, namespace) for each in found]
    backup = [(key, as_restored(each)) for key, each in zip(keys, found, strict=True) if is_backed_up(each)]
    backup.sort(key=lambda item: (context.is_watched(item[0].kind), item[0].kind.name not in _RESTORED_FIRST))
    volumes = [name for key, each in backup if key.kind.name == _PVC and (name := each["spec"].get("volumeName"))]
    manifest = user_actions.namespace_named(namespace)
    namespace_key = await manifests.locate(client, manifest)
    async with contextlib.AsyncExitStack() as stack:
        for name in volumes:
            await stack.enter_async_context(_retained(context, name))
        await client.request("DELETE", namespace_key.path)
        for key in (key for key in keys if context.is_watched(key.kind)):
            await _patch(context, key, {"metadata": {"finalizers": None}})
        while await client.get(namespace_key.path, metadata_only=True):
            await wait(0.5, [f"The namespace {namespace} is still being deleted."])
        await client.apply(namespace_key.path, manifest)
        for name in volumes:  # so that only the PVC of the same name can bind it
            unbind = {"spec": {"claimRef": {"uid": None, "resourceVersion": None}}}
            await _patch(context, Key(_PV, "", name), unbind)
        while not await client.get(f"/api/v1/namespaces/{namespace}/serviceaccounts/default"):
            await wait(0.1, [f"The namespace {namespace} has no default ServiceAccount yet."])
        for key, each in backup:
            await client.save(key, each, exists=False)
        for name in volumes:
            while (await client.request("GET", _PV.path("", name)))["status"]["phase"] != "Bound":
                await wait(0.5, [f"PersistentVolume {name} is not yet bound to its restored PVC."])
    return len(backup)


def is_backed_up(found: Object) -> bool:
    """Whether a backup tool would restore it. It skips Jobs, finished pods, and what Kubernetes recreates itself."""
    kind, status = found["kind"], found.get("status") or {}
    owners = {owner["kind"] for owner in found["metadata"].get("ownerReferences") or []}
    if kind in ("Pod", "ReplicaSet") and owners & {"Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job"}:
        return False
    has_ended = kind == "Job" or (kind == "Pod" and status.get("phase") in ("Succeeded", "Failed"))
    return not (has_ended or kind == "Event" or found.get("type") == "kubernetes.io/service-account-token")


def as_restored(found: Object) -> Object:
    """The object without its status, UID and owners, and without the IPs and node that the cluster assigned."""
    metadata = {
        name: found["metadata"][name] for name in ("name", "labels", "annotations") if name in found["metadata"]
    }
    restored = {name: value for name, value in found.items() if name != "status"} | {"metadata": metadata}
    assigned: tuple[str, ...] = ()
    if found["kind"] == _PVC and "annotations" in metadata:
        metadata["annotations"] = {k: v for k, v in metadata["annotations"].items() if k not in _BINDING_ANNOTATIONS}
    elif found["kind"] == "Service" and found["spec"].get("clusterIP") != "None":
        assigned = ("clusterIP", "clusterIPs")
    elif found["kind"] == "Pod":
        assigned = ("nodeName",)
    if assigned:
        restored["spec"] = {name: value for name, value in found["spec"].items() if name not in assigned}
    return restored


@contextlib.asynccontextmanager
async def _retained(context: DrillContext, volume: str) -> AsyncIterator[None]:
    """Sets the PersistentVolume's reclaim policy to Retain for the duration of the block."""
    key = Key(_PV, "", volume)
    policy = (await context.client.request("GET", key.path))["spec"]["persistentVolumeReclaimPolicy"]
    await _patch(context, key, {"spec": {"persistentVolumeReclaimPolicy": "Retain"}})
    try:
        yield
    finally:
        await _patch(context, key, {"spec": {"persistentVolumeReclaimPolicy": policy}})


async def _patch(context: DrillContext, key: Key, patch: Object) -> None:
    try:
        await context.client.request("PATCH", key.path, patch, content_type=MERGE_PATCH)
    except ApiError as error:
        if error.status != 404:
            raise
