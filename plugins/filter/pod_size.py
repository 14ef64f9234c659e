"""Refuses a pod template so large that its copies, one per StatefulSet and pod, would exhaust a run's memory."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain

_MAX_IN_STATEFULSETS = 2 * 2**20  # bytes; a run needs about 100 times as much memory
_MAX_IN_PODS = 4 * 2**20  # bytes; one API response lists all pods, with their managedFields


def pod_size_problems(template: Object, statefulsets: int, replicas: int) -> list[str]:
    """Returns a list with an error message if a pod template is so large that a run would exhaust its memory.

    Args:
        template: The store's spec.podTemplate.
        statefulsets: How many StatefulSets get a copy of it.
        replicas: How many pods each of those has.
    """
    size = len(json.dumps(plain(template), separators=(",", ":")))
    limit = min(_MAX_IN_STATEFULSETS, _MAX_IN_PODS // replicas) // statefulsets
    if size <= limit:
        return []
    return [
        f"spec.podTemplate has {size // 2**10} KiB, and with {statefulsets * replicas} pods it may have "
        f"{limit // 2**10}. Move the bulk to a ConfigMap, for example with envFrom."
    ]


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"pod_size_problems": pod_size_problems}
