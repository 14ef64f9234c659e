"""Gives the effect of a kubernetes.core.k8s task on the pods, PVCs and StatefulSets of a store."""

from collections.abc import Iterator, Mapping
from typing import Any

import yaml

from rolecall.util import safe_yaml
from rolecall_tools.model_check.model import CannotModel, Effect, Model, State

MODULES = ("kubernetes.core.k8s", "kubernetes.core.k8s_scale")
# The module also takes a kind's plural and short names.
_KINDS = {
    **dict.fromkeys(("pod", "pods", "po"), "Pod"),
    **dict.fromkeys(("persistentvolumeclaim", "persistentvolumeclaims", "pvc"), "PersistentVolumeClaim"),
    **dict.fromkeys(("statefulset", "statefulsets", "sts"), "StatefulSet"),
}


def effects(model: Model[State], state: State, arguments: Mapping[str, Any]) -> Iterator[Effect[State] | None]:
    """Yields an effect for each of the task's objects, or None for a change that the model does not have."""
    if "src" in arguments or "template" in arguments:
        if arguments.get("state") == "absent":
            raise CannotModel("the check cannot tell what this deletes. Give the object's kind and name")
        yield None
        return
    for definition in _definitions(arguments):
        kind = _KINDS.get(str(definition.get("kind") or arguments.get("kind")).lower())
        if not kind:
            continue
        name = definition.get("metadata", {}).get("name") or arguments.get("name")
        if not name:
            raise CannotModel(f"the check cannot tell which {kind} this changes. Give its name, in a loop if need be")
        if arguments.get("state") == "absent":
            effect = model.delete(state, kind, name)
        elif kind == "StatefulSet" and "replicas" in (spec := definition.get("spec", arguments)):
            effect = model.scale(state, name, int(spec["replicas"]))
        elif "spec" in definition:
            yield None
            continue
        else:
            effect = model.patch(state, kind, name, definition)
        state = effect.state
        yield effect


def _definitions(arguments: Mapping[str, Any]) -> list[Any]:
    given = arguments.get("definition", arguments.get("resource_definition", {}))
    try:
        return safe_yaml.load_all(given) if isinstance(given, str) else given if isinstance(given, list) else [given]
    except yaml.YAMLError as error:
        raise CannotModel(f"the definition is not valid YAML: {error}") from None
