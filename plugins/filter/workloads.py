"""Filters for the Kubernetes side of any store: its pod template, its volumes and its other children."""

from __future__ import annotations

import base64
import json
import secrets
from collections.abc import Callable, Mapping
from typing import Any

from ..module_utils.manifests import checksum_of, holds
from ..module_utils.pods import TEMPLATE_CHECKSUM, Object, hosts_needed, notes, stays
from ..module_utils.quantities import quantity

MANIFEST_CHECKSUM = "rolecall.dev/manifest-checksum"

# The lists of a pod that merge item by item, and what identifies an item. Any other list is replaced.
MERGE_KEYS = {
    "containers": "name",
    "env": "name",
    "initContainers": "name",
    "ports": "containerPort",
    "volumeMounts": "mountPath",
    "volumes": "name",
}


def override_pod(workload: Object, *overrides: Object) -> Object:
    return {
        **workload,
        "spec": {**workload["spec"], "template": override_template(workload["spec"]["template"], *overrides)},
    }


def override_template(template: Object, *overrides: Object) -> Object:
    """Merge overrides into a pod template, and stamp it with a checksum of the result.

    The template's own labels and annotations win, because selectors and the role depend on them. They are left out
    of the checksum, so a setting that is tracked by an annotation of its own can change without a new pod.
    """
    merged: Object = {"spec": template["spec"]}
    for override in overrides:
        merged = _merge(merged, override)
    checksum = checksum_of(merged)
    merged = _merge(merged, {"metadata": template["metadata"]})
    return merge_pod(merged, {"metadata": {"annotations": {TEMPLATE_CHECKSUM: checksum}}})


def is_template_of(template: Object, workloads: list[Object]) -> bool:
    """Of any of them, by the checksum from `override_template`."""
    checksum = notes(template)[TEMPLATE_CHECKSUM]
    return any(notes(each["spec"]["template"]).get(TEMPLATE_CHECKSUM) == checksum for each in workloads)


def merge_pod(template: Object, patch: Object) -> Object:
    return dict(_merge(template, patch))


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


def to_apply(manifests: list[Object], existing: list[Object]) -> list[Object]:
    """The manifests, stamped with a checksum, without those that an apply would not change.

    That is certain when the object has the same stamp, still has every field, and nobody else has set one.
    """
    by_name = {_identity(item): item for item in existing}
    needed = []
    for manifest in json.loads(json.dumps(manifests)):
        checksum = checksum_of(manifest)
        manifest["metadata"].setdefault("annotations", {})[MANIFEST_CHECKSUM] = checksum
        found = by_name.get(_identity(manifest))
        writers = found["metadata"].get("managedFields", []) if found else []
        others = any(entry["operation"] != "Apply" and entry.get("subresource") != "status" for entry in writers)
        if not found or others or not holds(found, manifest):
            needed.append(manifest)
    return needed


def not_among(existing: list[Object], manifests: list[Object]) -> list[Object]:
    """The objects that we applied and no manifest names, cut down to what deleting them needs."""
    wanted = set(map(_identity, manifests))
    return [
        {"apiVersion": item["apiVersion"], "kind": item["kind"], "metadata": {"name": item["metadata"]["name"]}}
        for item in existing
        if _identity(item) not in wanted and MANIFEST_CHECKSUM in notes(item)
    ]


def without_labels(existing: list[Object], labels: Object) -> list[str]:
    return [
        " ".join(_identity(item)) for item in existing if not holds(item["metadata"].get("labels", {}), dict(labels))
    ]


def _identity(item: Object) -> tuple[str, str]:
    return item["kind"], item["metadata"]["name"]


def claims_smaller_than(claims: list[Object], size: str | int) -> list[str]:
    """The names of the bound volume claims that ask for less than `size`."""
    return [
        claim["metadata"]["name"]
        for claim in claims
        if claim["spec"].get("volumeName") and stays(claim)
        if quantity(claim["spec"]["resources"]["requests"]["storage"]) < quantity(size)
    ]


def share_of(size: str | int, fraction: float) -> int:
    return int(float(quantity(size)) * fraction)


def new_password(size: int) -> str:
    return secrets.token_hex(size)


def secret_texts(found: list[Object]) -> dict[str, dict[str, str]]:
    """The data of each Secret, decoded, by its name."""
    return {
        secret["metadata"]["name"]: {
            key: base64.b64decode(value).decode(errors="surrogateescape")
            for key, value in secret.get("data", {}).items()
        }
        for secret in found
    }


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        functions = (
            claims_smaller_than,
            hosts_needed,
            is_template_of,
            merge_pod,
            new_password,
            not_among,
            override_pod,
            override_template,
            secret_texts,
            share_of,
            to_apply,
            without_labels,
        )
        return {function.__name__: function for function in functions}
