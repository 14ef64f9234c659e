"""Filters for the Kubernetes side of any store: its pod template and its volumes."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any

Object = dict[str, Any]

TEMPLATE_CHECKSUM = "rolecall.dev/template-checksum"

# The lists of a pod that merge item by item, and what identifies an item. Any other list is replaced.
MERGE_KEYS = {
    "containers": "name",
    "env": "name",
    "initContainers": "name",
    "ports": "containerPort",
    "volumeMounts": "mountPath",
    "volumes": "name",
}
UNITS = {unit: Decimal(1000) ** power for power, unit in enumerate(["m", "", *"kMGTPE"], -1)} | {
    f"{unit}i": Decimal(1024) ** power for power, unit in enumerate("KMGTPE", 1)
}


def override_pod(workload: Object, *overrides: Object) -> Object:
    """Merge overrides into a workload's pod template, and stamp the template with a checksum of the result.

    The workload's own labels and annotations win, because selectors and the role depend on them. They are left out
    of the checksum, so a setting that is tracked by an annotation of its own can change without a new pod.
    """
    template = workload["spec"]["template"]
    merged: Object = {"spec": template["spec"]}
    for override in overrides:
        merged = _merge(merged, override)
    checksum = hashlib.sha256(json.dumps(merged, sort_keys=True).encode()).hexdigest()[:16]
    merged = _merge(merged, {"metadata": template["metadata"]})
    merged = _merge(merged, {"metadata": {"annotations": {TEMPLATE_CHECKSUM: checksum}}})
    return {**workload, "spec": {**workload["spec"], "template": merged}}


def _merge(base: Any, patch: Any, field: str = "") -> Any:
    if isinstance(patch, Mapping):
        merged = dict(base) if isinstance(base, Mapping) else {}
        for name, value in patch.items():
            if value is None:
                merged.pop(name, None)
            else:
                merged[name] = _merge(merged.get(name), value, name)
        return merged
    key = MERGE_KEYS.get(field)
    if key and isinstance(patch, list):
        items = {item[key]: item for item in base or []}
        for item in patch:
            if not isinstance(item, Mapping) or key not in item:
                raise ValueError(f"spec.podTemplate: give every item of {field} a {key}")
            items[item[key]] = _merge(items.get(item[key]), item)
        return list(items.values())
    return patch


def claims_smaller_than(claims: list[Object], size: str | int) -> list[str]:
    """The names of the volume claims that ask for less than `size`."""
    return [
        claim["metadata"]["name"]
        for claim in claims
        if _quantity(claim["spec"]["resources"]["requests"]["storage"]) < _quantity(size)
    ]


def _quantity(value: str | int) -> Decimal:
    number, unit = re.split(r"(?=[a-zA-Z]*$)", str(value), maxsplit=1)
    return Decimal(number) * UNITS[unit]


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {
            "claims_smaller_than": claims_smaller_than,
            "override_pod": override_pod,
        }
