"""Checks a store's backup.podTemplate, and fits it to each Job. Jobs differ in their init containers."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from typing import Any

from ..module_utils.kube.pods import Object
from .pod_template import merge_pod

_FIELD = "spec.backup.podTemplate"


def guard_containers(override: Object) -> list[Object]:
    """The entries of a pod template override that change the container `guard`, which no Job has.

    Args:
        override: A store's spec.backup.podTemplate.
    """
    containers = (override.get("spec") or {}).get("containers")
    entries = [each for each in containers if isinstance(each, Mapping)] if isinstance(containers, list) else []
    return [dict(each) for each in entries if each.get("name") == "guard" and "image" not in each]


def _without_guard(override: Object) -> Object:
    if not (guards := guard_containers(override)):
        return override
    kept = [each for each in override["spec"]["containers"] if each not in guards]
    return {**override, "spec": {**override["spec"], "containers": kept}}


def without_init_containers(override: Object, names: Collection[str]) -> Object:
    """Returns a pod template override without its changes to some init containers, and to the guard.

    Merged into a Job that lacks the container, a change would add one that has no image, or one that never ends.

    Args:
        override: A store's spec.backup.podTemplate.
        names: The init containers that this Job does not have.
    """
    override = _without_guard(override)
    changes = (override.get("spec") or {}).get("initContainers")
    if not isinstance(changes, list):
        return override
    kept = [each for each in changes if not (isinstance(each, Mapping) and each.get("name") in list(names))]
    return {**override, "spec": {**override["spec"], "initContainers": kept}}


def job_pod_problems(override: Object, init_containers: Collection[str]) -> list[str]:
    """Returns an error message for each way in which a pod template override would break a backup or restore Job.

    Args:
        override: A store's spec.backup.podTemplate.
        init_containers: The names of the Job's init containers.
    """
    ours = {"containers": ["job"], "initContainers": list(init_containers)}
    pod = {"spec": {field: [{"name": name, "image": "ours"} for name in names] for field, names in ours.items()}}
    try:
        merged = merge_pod(pod, _without_guard(override)).get("spec")
    except ValueError as error:
        return [f"spec.backup.{error}."]
    problems = []
    for field, names in ours.items():
        containers = merged.get(field, []) if isinstance(merged, Mapping) else []
        if not isinstance(containers, list):
            return [f"{_FIELD}: {field} must be a list."]
        images = {each["name"]: each.get("image") for each in containers}
        if removed := ", ".join(name for name in names if name not in images):
            problems.append(
                f"{_FIELD} removes {removed} from {field}, so Jobs would fail. "
                "Remove the `null` or `$patch` that does this."
            )
        problems += [
            f"{_FIELD}: {name} in {field} has no image; give it one, or correct the name."
            for name, image in images.items()
            if not image
        ]
    return problems


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        functions = (guard_containers, job_pod_problems, without_init_containers)
        return {function.__name__: function for function in functions}
