"""Finds the set of PVCs that the pods of a RedisCluster or a Redis are to use, and puts a StatefulSet on it."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from ..module_utils.kube import pods
from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..plugin_utils import records
from ..plugin_utils.redis.volume_sets import FIRST_SET, is_in_use, next_set, set_of, set_of_statefulset


def redis_volumes(cr: Object, pvcs: list[Object], statefulsets: list[Object]) -> Object:
    """Returns the store's record, and the set of PVCs that its pods are to use.

    Args:
        pvcs: All the store's PVCs, also those that a restore has replaced.

    Returns:
        The record and the set.
        record: The store's record.
        name: The name of the volumeClaimTemplate, which starts the name of each PVC.
        pvcs: The PVCs of that set.
        outgoing: The other PVCs that carry the record, because a restore may still return to them.
    """
    pvcs = records.data_pvcs(cr, pvcs)
    carriers = [pvc for pvc in pvcs if is_in_use(pvc) or "replacing" in records.any_record(pvc)]
    record, in_use = records.record_of_store(cr, carriers), list(filter(is_in_use, pvcs))
    if replacing := record.get("replacing"):
        name = replacing["from" if "failure" in replacing else "to"]
    elif statefulsets:
        name = set_of_statefulset(statefulsets[0])
    elif in_use:
        name = set_of(max(in_use, key=lambda pvc: (pods.not_terminating(pvc), bool(records.any_record(pvc)))))
    else:
        name = next_set(list(map(set_of, pvcs)))  # Kubernetes would give a new pod any PVC that has the right name.
    return {
        "record": record,
        "name": name,
        "pvcs": [pvc for pvc in in_use if set_of(pvc) == name],
        "outgoing": [pvc for pvc in carriers if replacing and not (is_in_use(pvc) and set_of(pvc) == name)],
    }


def redis_on_volumes(statefulset: Object, name: str) -> Object:
    """Returns the StatefulSet with its volume `data` renamed, also in the mounts that spec.podTemplate has added.

    Args:
        name: The `name` from `redis_volumes`.
    """
    if name == FIRST_SET:
        return statefulset
    renamed: Object = json.loads(json.dumps(plain(statefulset)))
    pod = renamed["spec"]["template"]["spec"]
    mounts = [
        mount for each in pod["containers"] + pod.get("initContainers", []) for mount in each.get("volumeMounts", [])
    ]
    for each in [*mounts, renamed["spec"]["volumeClaimTemplates"][0]["metadata"]]:
        if each["name"] == FIRST_SET:
            each["name"] = str(name)
    return renamed


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        functions = (redis_on_volumes, redis_volumes)
        return {function.__name__: function for function in functions}
