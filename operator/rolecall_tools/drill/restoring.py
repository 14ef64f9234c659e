"""Deletes a case's namespace and creates it again over its old volumes, as a restore with Velero does."""

import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable

from rolecall.kube import manifests
from rolecall.kube.client import MERGE_PATCH, ApiError
from rolecall.kube.objects import Key, Kind, Object
from rolecall_tools.drill import snapshot, user_actions
from rolecall_tools.drill.context import Bench

_VOLUME = Kind("", "v1", "PersistentVolume", "persistentvolumes", namespaced=False)
_CLAIM = "PersistentVolumeClaim"
_FIRST = (_CLAIM, "ServiceAccount", "Secret", "ConfigMap")  # what pods need
_OF_A_BINDING = ("pv.kubernetes.io/bind-completed", "pv.kubernetes.io/bound-by-controller")

Wait = Callable[[float, list[str]], Awaitable[None]]  # sleeps, or raises with these reasons if the time is up


async def restore(bench: Bench, namespace: str, wait: Wait) -> int:
    """Returns how many objects it has restored. No operator may be running, so that no finalizer cleans up."""
    client = bench.client
    found = list((await snapshot.snapshot(client, namespace, bench.kinds, ())).values())
    keys = [await manifests.locate(client, each, namespace) for each in found]
    backup = [(key, as_restored(each)) for key, each in zip(keys, found, strict=True) if is_backed_up(each)]
    backup.sort(key=lambda item: (bench.is_watched(item[0].kind), item[0].kind.name not in _FIRST))
    volumes = [name for key, each in backup if key.kind.name == _CLAIM and (name := each["spec"].get("volumeName"))]
    manifest = user_actions.namespace_named(namespace)
    home = await manifests.locate(client, manifest)
    async with contextlib.AsyncExitStack() as stack:
        for name in volumes:
            await stack.enter_async_context(_retained(bench, name))
        await client.request("DELETE", home.path)
        for key in (key for key in keys if bench.is_watched(key.kind)):
            await _patch(bench, key, {"metadata": {"finalizers": None}})
        while await client.get(home.path, metadata_only=True):
            await wait(0.5, [f"The namespace {namespace} is still being deleted."])
        await client.apply(home.path, manifest)
        for name in volumes:  # so that only the claim of the same name can bind it
            free = {"spec": {"claimRef": {"uid": None, "resourceVersion": None}}}
            await _patch(bench, Key(_VOLUME, "", name), free)
        while not await client.get(f"/api/v1/namespaces/{namespace}/serviceaccounts/default"):
            await wait(0.1, [f"The namespace {namespace} has no default ServiceAccount yet."])
        for key, each in backup:
            await client.save(key, each, exists=False)
        for name in volumes:
            while (await client.request("GET", _VOLUME.path("", name)))["status"]["phase"] != "Bound":
                await wait(0.5, [f"The volume {name} is not bound to its claim again."])
    return len(backup)


def is_backed_up(found: Object) -> bool:
    """Not what has finished, nor what Kubernetes makes again by itself."""
    kind, status = found["kind"], found.get("status") or {}
    owners = {owner["kind"] for owner in found["metadata"].get("ownerReferences") or []}
    if kind in ("Pod", "ReplicaSet") and owners & {"Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job"}:
        return False
    has_ended = kind == "Job" or (kind == "Pod" and status.get("phase") in ("Succeeded", "Failed"))
    return not (has_ended or kind == "Event" or found.get("type") == "kubernetes.io/service-account-token")


def as_restored(found: Object) -> Object:
    """With no status, UID or owner, and without what the old cluster had allotted to it."""
    metadata = {
        name: found["metadata"][name] for name in ("name", "labels", "annotations") if name in found["metadata"]
    }
    restored = {name: value for name, value in found.items() if name != "status"} | {"metadata": metadata}
    allotted: tuple[str, ...] = ()
    if found["kind"] == _CLAIM and "annotations" in metadata:
        metadata["annotations"] = {k: v for k, v in metadata["annotations"].items() if k not in _OF_A_BINDING}
    elif found["kind"] == "Service" and found["spec"].get("clusterIP") != "None":
        allotted = ("clusterIP", "clusterIPs")
    elif found["kind"] == "Pod":
        allotted = ("nodeName",)
    if allotted:
        restored["spec"] = {name: value for name, value in found["spec"].items() if name not in allotted}
    return restored


@contextlib.asynccontextmanager
async def _retained(bench: Bench, volume: str) -> AsyncIterator[None]:
    key = Key(_VOLUME, "", volume)
    policy = (await bench.client.request("GET", key.path))["spec"]["persistentVolumeReclaimPolicy"]
    await _patch(bench, key, {"spec": {"persistentVolumeReclaimPolicy": "Retain"}})
    try:
        yield
    finally:
        await _patch(bench, key, {"spec": {"persistentVolumeReclaimPolicy": policy}})


async def _patch(bench: Bench, key: Key, patch: Object) -> None:
    try:
        await bench.client.request("PATCH", key.path, patch, content_type=MERGE_PATCH)
    except ApiError as error:
        if error.status != 404:
            raise
