"""Merges a user's podTemplate over the pod that a role has rendered."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from typing import Any

from ..module_utils.kube.manifests import checksum_of
from ..module_utils.kube.pods import TEMPLATE_CHECKSUM, Object, annotations_of

_SPREAD = "topologySpreadConstraints"
# The lists of a pod that Kubernetes merges item by item, and the field that identifies an item. Others are replaced.
MERGE_KEYS = {
    "claims": "name",
    "containers": "name",
    "env": "name",
    "hostAliases": "ip",
    "imagePullSecrets": "name",
    "initContainers": "name",
    "ports": "containerPort",
    "resourceClaims": "name",
    "schedulingGates": "name",
    _SPREAD: "topologyKey",
    "volumeDevices": "devicePath",
    "volumeMounts": "mountPath",
    "volumes": "name",
}
# Two items may have the same merge key if they differ in a second field, which is given here with its default.
_SECOND_KEYS = {"ports": ("protocol", "TCP"), _SPREAD: ("whenUnsatisfiable", None)}
_DIRECTIVE = "$patch"


def override_pod(workload: Object, *overrides: Object) -> Object:
    """Applies `override_template` to the pod template of a StatefulSet, Job or other workload.

    Args:
        workload: The workload's manifest.
        overrides: Any number of partial pod templates, such as spec.podTemplate. A later one wins.

    Returns:
        The manifest, with the merged pod template.
    """
    return {
        **workload,
        "spec": {**workload["spec"], "template": override_template(workload["spec"]["template"], *overrides)},
    }


def override_template(template: Object, *overrides: Object) -> Object:
    """Merge overrides into a pod template, and stamp it with a checksum. A new checksum restarts the pods.

    The role's own labels and annotations win, because selectors and the role depend on them. They are left out of
    the checksum, so a setting that is tracked by its own annotation can change without a restart. If an override has
    topology spread constraints, the role's constraints are left out too: they matter only when a pod is scheduled.

    Args:
        template: The pod template that the role has rendered, with `metadata` and `spec`.
        overrides: Any number of partial pod templates, such as spec.podTemplate. A later one wins.

    Returns:
        The merged template, with the annotation rolecall.dev/template-checksum.
    """
    merged: Object = {"spec": template["spec"]}
    spread = {}
    for override in _untagged(overrides):
        merged = _merge(merged, override)
        if given := (override.get("spec") or {}).get(_SPREAD):
            spread = {_SPREAD: given}
    checksum = checksum_of({**merged, "spec": {**merged["spec"], **spread}})
    merged = _merge(merged, {"metadata": template["metadata"]})
    return merge_pod(merged, {"metadata": {"annotations": {TEMPLATE_CHECKSUM: checksum}}})


def is_template_of(template: Object, workloads: list[Object]) -> bool:
    """Whether any of the workloads has this template, going by the checksum from `override_template`.

    Args:
        template: A pod template from `override_template`.
        workloads: StatefulSets or other workloads, as the Kubernetes API returns them.
    """
    checksum = annotations_of(template)[TEMPLATE_CHECKSUM]
    return any(annotations_of(each["spec"]["template"]).get(TEMPLATE_CHECKSUM) == checksum for each in workloads)


def merge_pod(template: Object, patch: Object) -> Object:
    """Merges like a Kubernetes strategic merge patch, and adds no checksum.

    Args:
        template: A pod template.
        patch: A partial pod template. A null or `$patch: delete` removes, and `$patch: replace` replaces.

    Returns:
        The merged template.
    """
    return dict(_merge(template, patch))


def replace_probe(workload: Object, container: str, probe: Object, user_template: Object) -> Object:
    """Gives a container another readiness probe, unless the user has set one. The checksum does not change.

    Args:
        workload: A StatefulSet's manifest, from `override_pod`.
        container: The container's name.
        probe: The whole probe.
        user_template: The user's own partial pod template, such as spec.podTemplate.
    """
    given = (user_template.get("spec") or {}).get("containers") or []
    if any(each.get("name") == container and "readinessProbe" in each for each in given):
        return workload
    patch = {
        "spec": {"containers": [{"name": container, "readinessProbe": {**_untagged(probe), _DIRECTIVE: "replace"}}]}
    }
    return {**workload, "spec": {**workload["spec"], "template": merge_pod(workload["spec"]["template"], patch)}}


def _untagged(value: Any) -> Any:
    """Ansible tags the values of variables. One of those in a manifest would slow down every later filter."""
    return json.loads(json.dumps(value))


def _merge(base: Any, patch: Any, field: str = "") -> Any:
    if isinstance(patch, Mapping):
        merged = dict(base) if isinstance(base, Mapping) and patch.get(_DIRECTIVE) != "replace" else {}
        for name, value in patch.items():
            if value is None or (isinstance(value, Mapping) and value.get(_DIRECTIVE) == "delete"):
                merged.pop(name, None)
            elif (name, value) != (_DIRECTIVE, "replace"):
                merged[name] = _merge(merged.get(name), value, name)
        return merged
    if field in MERGE_KEYS and isinstance(patch, list):
        return _merge_list(list(base or []), patch, field)
    return patch


def _merge_list(base: list[Any], patch: list[Any], field: str) -> list[Any]:
    key, replace = MERGE_KEYS[field], {_DIRECTIVE: "replace"}
    if replace in patch or (field == _SPREAD and not patch):
        base, patch = [], [item for item in patch if item != replace]
    if not all(isinstance(item, Mapping) and key in item for item in patch):
        raise ValueError(f"podTemplate: give every item of {field} a {key}")
    items = {_identity(item, field): item for item in base}
    for item in patch:
        identity = _identity(item, field)
        if field == _SPREAD and identity not in items:
            # A user's constraint on the same topology key changes ours. If both were kept, ours could not be relaxed.
            ours = next((each for each in base if each[key] == item[key] and each in items.values()), None)
            if ours and not any(_identity(each, field) == _identity(ours, field) for each in patch):
                items[identity] = items.pop(_identity(ours, field))
        if item.get(_DIRECTIVE) == "delete":
            items.pop(identity, None)
        else:
            items[identity] = _merge(items.get(identity), item)
    return list(items.values())


def _identity(item: Mapping[str, Any], field: str) -> tuple[Any, Any]:
    second, default = _SECOND_KEYS.get(field, ("", None))
    return item[MERGE_KEYS[field]], item.get(second) or default


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        functions = (is_template_of, merge_pod, override_pod, override_template, replace_probe)
        return {function.__name__: function for function in functions}
