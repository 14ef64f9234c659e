"""Refuses a pod template that a run would have to copy more often than the operator's memory allows."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from ..module_utils.plain import plain
from ..module_utils.pods import Object

_MOST = 2 * 2**20  # a run takes about 100 times as much


def pod_size_problems(template: Object, workloads: int) -> list[str]:
    """`workloads` is how many StatefulSets get the template."""
    size = len(json.dumps(plain(template), separators=(",", ":")))
    if size * workloads <= _MOST:
        return []
    return [
        f"spec.podTemplate has {size // 2**10} KiB, and with {workloads} StatefulSets it may have "
        f"{_MOST // workloads // 2**10}. Move the bulk to a ConfigMap, for example with envFrom."
    ]


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"pod_size_problems": pod_size_problems}
