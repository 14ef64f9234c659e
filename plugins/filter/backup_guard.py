"""Filters for the resource that guards a backup PVC, such as an EtcdBackupVolume, and for its guard pods."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..module_utils.kube.pods import Object, condition
from ..module_utils.plain import plain
from .job_resources import server_resources
from .workloads import changed_manifests, prunable

_COPY = "rolecall.dev/copy"
_GUARD = "rolecall.dev/guard"  # the same on all guards of one node
_OWN_LABELS = {f"app.kubernetes.io/{name}" for name in ("name", "instance", "component", "managed-by")}


def backup_guards(objects: list[Object], manifests: list[Object]) -> Object:
    """Compares the guards of a backup PVC, and their budget, with their manifests.

    A guard with other settings has another name. The old one stays until that runs, so that no drain passes meanwhile.

    Args:
        objects: The StatefulSets and PodDisruptionBudgets that have the labels of the PVC.
        manifests: The guards that should exist, and their budget.

    Returns:
        The facts.
        apply: The manifests that must be applied.
        delete: References to the objects that are no longer needed.
        not_running: The wanted guards whose pod is not ready. Each has its `name`, the `id` of its node, its
            `workload` or null, and `is_replacement`: whether an older guard still runs on that node.
        copies: The names of the copies of which something may be left.
    """
    objects, manifests = plain(objects), plain(manifests)
    guards = [each for each in objects if not _label(each, _COPY)]
    workloads = {each["metadata"]["name"]: each for each in guards if each["kind"] == "StatefulSet"}
    running = {
        name: _label(each, _GUARD) for name, each in workloads.items() if each.get("status", {}).get("readyReplicas")
    }
    wanted = {each["metadata"]["name"]: _label(each, _GUARD) for each in manifests if each["kind"] == "StatefulSet"}
    starting = {name: node for name, node in wanted.items() if name not in running}
    still_needed = [workloads[name] for name, node in running.items() if node in starting.values()]
    return {
        "apply": changed_manifests(manifests, guards),
        "delete": prunable(guards, manifests + still_needed),
        "not_running": [
            {"name": name, "id": node, "workload": workloads.get(name), "is_replacement": node in running.values()}
            for name, node in starting.items()
        ],
        "copies": sorted({_label(each, _COPY) for each in objects} - {""}),
    }


def volume_spec(store: Object, name: str, pod_fields: list[str], pvcs: list[Object]) -> Object:
    """The spec of the resource that guards a store's backup PVC.

    Args:
        store: The store's resource. If it is gone, its `spec` is empty or missing.
        name: The name of the store.
        pod_fields: The fields that a Job copies from the servers' pod, besides its node affinity.
        pvcs: The backup PVC, in a list. Without the store, the guard gets its labels, which a policy may demand.
    """
    if spec := plain(store).get("spec"):
        return {"cluster": name, "clusterSpec": _job_settings(spec, pod_fields)}
    labels = {
        key: value
        for pvc in plain(pvcs)
        for key, value in pvc["metadata"].get("labels", {}).items()
        if key not in _OWN_LABELS and not key.startswith("rolecall.dev/")
    }
    return {"cluster": name, "clusterSpec": {}, "inheritedMetadata": {"labels": labels}}


def guard_condition(volume: Object) -> Object:
    """A store's condition BackupsGuarded, from the condition Ready of the resource that guards its backup PVC.

    Args:
        volume: That resource, or {} if there is none.
    """
    ready = condition(plain(volume), "Ready") if volume else {"reason": "NotNeeded"}
    if not ready:
        status, reason = "Unknown", "NotChecked"
        message = f"{volume['kind']} {volume['metadata']['name']} has not run. If this lasts, have that kind watched."
    else:
        reason, message = ready["reason"], ready.get("message", "")
        status = {"NotNeeded": "Absent", "NodeLocal": "True", "Moving": "True"}.get(reason, "False")
        if status == "False" and reason not in ("CannotGuard", "GuardNotRunning"):
            message = f"PVC {volume['metadata']['name']} may have no guard. Its {volume['kind']} says: {message}"
    return {"type": "BackupsGuarded", "status": status, "reason": reason, "message": message}


def _job_settings(spec: Object, pod_fields: list[str]) -> Object:
    servers = (spec.get("podTemplate") or {}).get("spec") or {}
    pod = {field: servers[field] for field in pod_fields if field in servers}
    if nodes := (servers.get("affinity") or {}).get("nodeAffinity"):
        pod["affinity"] = {"nodeAffinity": nodes}
    return {
        "resources": {"limits": server_resources(spec).get("limits", {})},
        "podTemplate": {"spec": pod},
        "backup": {"podTemplate": spec.get("backup", {}).get("podTemplate") or {}},
    }


def _label(item: Object, name: str) -> str:
    return str(item["metadata"].get("labels", {}).get(name, ""))


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {function.__name__: function for function in (backup_guards, guard_condition, volume_spec)}
