"""Filters for the objects that guard and move a backup PVC.

They belong to the store. Once that is deleted, they belong to one of its backup objects, because those outlive it.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from ..module_utils.kube.pods import CREATED_FOR, Object, annotations_of, condition, not_terminating
from ..module_utils.plain import plain
from .backup_pod import guard_containers
from .job_resources import LIMITS
from .pod_template import merge_pod

POD_SETTINGS = "rolecall.dev/pod-settings"
_COPY = "rolecall.dev/copy"
_POD_FIELDS = ("imagePullSecrets", "nodeSelector", "priorityClassName", "securityContext", "tolerations")


def backup_guards(objects: list[Object], cr: Object) -> Object:
    """Sorts the StatefulSets and PodDisruptionBudgets that have the labels of a backup PVC.

    Args:
        objects: Those objects.
        cr: The resource of this run, which is a store or a backup.

    Returns:
        The facts.
        objects: The guards of `cr`, and their budget.
        not_running: Those guards whose pod is not ready.
        copies: The names of its copies of which something may be left.
        abandoned: The `objects` and `copies` that another resource has created and that have no owner, as after
            `kubectl delete --cascade=orphan`. Null if there are none.
        other_owner: Another resource that owns some of them, such as `EtcdCluster shop`, or null.
    """
    objects, own_name = plain(objects), f"{cr['kind']} {cr['metadata']['name']}"
    others = [each for each in objects if _creator(each) not in (own_name, None)]
    abandoned = [each for each in others if not each["metadata"].get("ownerReferences")]
    own = _by_purpose([each for each in objects if each not in others])
    workloads = [each for each in own["objects"] if each["kind"] == "StatefulSet"]
    return own | {
        "not_running": [each for each in workloads if not each.get("status", {}).get("readyReplicas")],
        "abandoned": _by_purpose(abandoned) if abandoned else None,
        "other_owner": next((_creator(each) for each in others if each not in abandoned), None),
    }


def _by_purpose(objects: list[Object]) -> Object:
    copies = [each["metadata"].get("labels", {}).get(_COPY) for each in objects]
    guards = [each for each, copy in zip(objects, copies, strict=True) if not copy]
    return {"objects": guards, "copies": sorted(set(filter(None, copies)))}


def leaves_guard_to_backup(stores: list[Object], is_guarding: bool) -> bool:
    """Whether a backup object is to guard in place of its store.

    A guard is given up only when the store asks for it, because a store whose role does not run would create none.

    Args:
        stores: A list with the store's resource, or [] if it does not exist.
        is_guarding: Whether the backup object has the guard now.
    """
    store = next(filter(not_terminating, stores), None)
    if not store or annotations_of(store).get("rolecall.dev/paused", "").lower() == "true":
        return True
    return is_guarding and condition(store, "BackupsGuarded").get("reason") != "ChangingOwner"


def pod_settings_patches(pvcs: list[Object], store: Object) -> list[Object]:
    """Merge patches that keep on a backup PVC what its guard and its Jobs need to run, for when the store is gone.

    Args:
        pvcs: The backup PVC and the temporary one, as far as they exist and are ours.
        store: The store's resource.
    """
    spec = plain(store["spec"])
    servers = (spec.get("podTemplate") or {}).get("spec") or {}
    inherited = {"spec": {field: value for field, value in servers.items() if field != "containers"}}
    settings = _settings(merge_pod(inherited, spec.get("backup", {}).get("podTemplate") or {}))
    wanted = json.dumps(settings, sort_keys=True, separators=(",", ":")) if settings else None
    return [
        {
            "apiVersion": "v1",
            "kind": "PersistentVolumeClaim",
            "metadata": {"name": pvc["metadata"]["name"], "annotations": {POD_SETTINGS: wanted}},
        }
        for pvc in pvcs
        if annotations_of(pvc).get(POD_SETTINGS) != wanted
    ]


def deleted_store(pvcs: list[Object]) -> Object:
    """What is known of a deleted store, in the form of its resource, from `pod_settings_patches`.

    Args:
        pvcs: The backup PVC and the temporary one, as far as they exist and are ours.
    """
    text = next(filter(None, (annotations_of(pvc).get(POD_SETTINGS) for pvc in pvcs)), "{}")
    try:
        template = _settings(json.loads(text))
    except (ValueError, AttributeError, TypeError):
        raise ValueError(f"The annotation {POD_SETTINGS} of the PVC is not a pod template. Remove it.") from None
    return {"spec": {"resources": {"limits": LIMITS}, "backup": {"podTemplate": template}}}


def _settings(template: Object) -> Object:
    """The fields that decide where a pod may run. No others, so that whoever may edit a PVC cannot run a program."""
    pod, metadata = template.get("spec") or {}, template.get("metadata") or {}
    jobs = [each for each in pod.get("containers") or [] if each.get("name") == "job"]
    nodes = (pod.get("affinity") or {}).get("nodeAffinity")
    spec = {field: pod.get(field) for field in _POD_FIELDS} | {
        "affinity": nodes and {"nodeAffinity": nodes},
        "containers": [
            {"name": each["name"], "resources": each["resources"]}
            for each in (*jobs, *guard_containers(template))
            if "resources" in each
        ],
    }
    parts = {"metadata": _given({key: metadata.get(key) for key in ("labels", "annotations")}), "spec": _given(spec)}
    return _given(parts)


def _given(fields: Object) -> Object:
    return {key: value for key, value in fields.items() if value}


def _creator(item: Object) -> str | None:
    kind, _, name = annotations_of(item).get(CREATED_FOR, "").partition(":")[0].partition("/")
    return f"{kind.partition('.')[0]} {name}" if name else None


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        functions = (backup_guards, deleted_store, leaves_guard_to_backup, pod_settings_patches)
        return {function.__name__: function for function in functions}
