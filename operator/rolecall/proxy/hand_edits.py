"""Makes a forced apply undo hand edits completely. Pure.

Server-side apply resets the fields that a manifest names, but keeps those that someone added: an extra variable, or
a port whose number was changed, which then clashes with the right one. Once the applier is recorded as the manager
of those fields, its apply removes them. Labels, annotations and what other controllers wrote are left alone.
"""

from collections.abc import Sequence

from rolecall.kube import field_paths
from rolecall.kube.objects import Object

_BY_HAND = frozenset({"kubectl-edit", "kubectl-patch", "kubectl-set", "kubectl-replace", "kubectl-client-side-apply"})


def claim(entries: list[Object], applier: str, protected: Sequence[field_paths.Path] = ()) -> list[Object] | None:
    """The new managedFields, or None for no change. The editor of a `protected` field keeps its entry."""
    ours = next((entry for entry in entries if _is(entry, "Apply") and entry["manager"] == applier), None)
    if not ours:
        return None
    claimed, others = ours["fieldsV1"], []
    keepers = [entry for path in protected for entry in field_paths.managers({"managedFields": entries}, path)]
    for entry in entries:
        by_hand = _is(entry, "Update") and entry["manager"] in _BY_HAND and entry["apiVersion"] == ours["apiVersion"]
        if by_hand and entry not in keepers:
            edited = dict(entry["fieldsV1"])
            if metadata := edited.pop("f:metadata", None):
                others.append({**entry, "fieldsV1": {"f:metadata": metadata}})
            claimed = _union(claimed, edited)
        elif entry is not ours:
            others.append(entry)
    return None if claimed == ours["fieldsV1"] else [{**ours, "fieldsV1": claimed}, *others]


def _is(entry: Object, operation: str) -> bool:
    return entry.get("operation") == operation and "manager" in entry and not entry.get("subresource")


def _union(left: Object, right: Object) -> Object:
    return {name: _union(left.get(name, {}), right.get(name, {})) for name in left | right}
