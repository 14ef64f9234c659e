"""Reads the objects in a case's namespace, and checks whether Kubernetes has finished working on them."""

import asyncio
from collections.abc import Iterable

from rolecall.kube.client import Client
from rolecall.kube.objects import Key, Kind, Object
from rolecall_tools.drill.record import Snapshot

POD = Kind("", "v1", "Pod", "pods", True)
ALWAYS_READ = (
    POD,
    Kind("", "v1", "PersistentVolumeClaim", "persistentvolumeclaims", True),
    Kind("", "v1", "Secret", "secrets", True),
    Kind("batch", "v1", "Job", "jobs", True),
    *(Kind("apps", "v1", name, f"{name.lower()}s", True) for name in ("Deployment", "ReplicaSet", "StatefulSet")),
)
_IN_EVERY_NAMESPACE = {("ConfigMap", "kube-root-ca.crt"), ("ServiceAccount", "default")}


async def snapshot(client: Client, namespace: str, kinds: Iterable[Kind], elsewhere: Iterable[Key]) -> Snapshot:
    async def listed(kind: Kind) -> list[Object]:
        page = await client.get(kind.path(namespace)) or {}
        return [item | {"kind": kind.name, "apiVersion": kind.api_version} for item in page.get("items") or []]

    distinct = {kind.with_group: kind for kind in kinds if kind.namespaced}.values()
    objects = [item for items in await asyncio.gather(*map(listed, distinct)) for item in items]
    objects += filter(None, [await client.get(key.path) for key in elsewhere])
    found = {(each["kind"], each["metadata"]["name"]): each for each in objects}
    return {name: each for name, each in found.items() if name not in _IN_EVERY_NAMESPACE}


def unfinished(found: Snapshot, kinds: Iterable[Kind]) -> list[str]:
    """Describes each object that Kubernetes is still working on.

    Ready is not enough, because a role may report it as soon as it has applied a workload.
    """
    uids, names = {each["metadata"]["uid"] for each in found.values()}, {kind.name for kind in kinds}

    def pending(each: Object) -> str | None:
        owners = each["metadata"].get("ownerReferences") or []
        if each["metadata"].get("deletionTimestamp"):
            return "is still being deleted"
        if owners and all(owner["kind"] in names and owner["uid"] not in uids for owner in owners):
            return "has no owner left, and is not yet garbage-collected"
        if each["apiVersion"] not in ("v1", "apps/v1", "batch/v1"):
            return None
        return _workload_pending(each["kind"], each["metadata"], each.get("spec") or {}, each.get("status") or {})

    return [f"{kind} {name} {reason}" for (kind, name), each in found.items() if (reason := pending(each))]


def _workload_pending(kind: str, metadata: Object, spec: Object, status: Object) -> str | None:
    true_conditions = {each["type"] for each in status.get("conditions") or [] if each.get("status") == "True"}
    if kind == "Pod" and "Ready" not in true_conditions and status.get("phase") not in ("Succeeded", "Failed"):
        states = [each["state"].get("waiting", {}).get("reason") for each in status.get("containerStatuses") or []]
        return f"is not ready: {next(filter(None, states), status.get('phase'))}"
    if kind == "Job" and not true_conditions & {"Complete", "Failed", "Suspended"}:
        return "has not finished"
    if kind in ("Deployment", "StatefulSet"):
        rolls = spec.get("updateStrategy", {}).get("type") != "OnDelete" and not spec.get("paused")
        counts = {status.get(name, 0) for name in ("replicas", "readyReplicas", *["updatedReplicas"] * rolls)}
        if status.get("observedGeneration") != metadata["generation"] or counts != {spec["replicas"]}:
            return "has not rolled out"
    return None
