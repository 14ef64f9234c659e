"""Refuses a pod template that a run would have to copy more often than the operator's memory allows."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain

_MOST_IN_STATEFULSETS = 2 * 2**20  # a run takes about 100 times as much
_MOST_IN_PODS = 4 * 2**20  # one answer of the API server lists them all, with their managedFields


def pod_size_problems(template: Object, statefulsets: int, replicas: int) -> list[str]:
    """Each of the `statefulsets` has `replicas` pods."""
    size = len(json.dumps(plain(template), separators=(",", ":")))
    most = min(_MOST_IN_STATEFULSETS, _MOST_IN_PODS // replicas) // statefulsets
    if size <= most:
        return []
    return [
        f"spec.podTemplate has {size // 2**10} KiB, and with {statefulsets * replicas} pods it may have "
        f"{most // 2**10}. Move the bulk to a ConfigMap, for example with envFrom."
    ]


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"pod_size_problems": pod_size_problems}
