"""Paths to the fields of an object: naming them, finding those that differ, and setting them. Pure."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from rolecall.kube.objects import Object, annotations

LEAVE = "rolecall.dev/leave-fields"
ABSENT: Any = object()

_BOOKKEEPING = {
    ("status",),
    *(("metadata", name) for name in ("creationTimestamp", "generation", "managedFields", "resourceVersion", "uid")),
    ("metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration"),
}
_WORD = r"[\w-]+"
_STEP = rf"\.({_WORD})|\[name=([^\]]+)\]|\[([^\]]+)\]"


class Item(NamedTuple):
    """The item of a list that has this name, such as a container."""

    name: str


Path = tuple[str | Item, ...]


@dataclass(frozen=True)
class IgnoredField:
    """A field that runs must not change, from `leaveFields` or the leave-fields annotation."""

    kind: str
    name: str | None
    path: Path


def text(path: Path) -> str:
    steps = (
        f"[name={step.name}]" if isinstance(step, Item) else f".{step}" if re.fullmatch(_WORD, step) else f"[{step}]"
        for step in path
    )
    return "".join(steps).removeprefix(".")


def parse_ignored_field(entry: object) -> IgnoredField:
    found = re.fullmatch(rf"(\w+)(?:/([^\s:]+))?:\s*({_WORD}(?:{_STEP})*)", str(entry).strip())
    if not found:
        raise ValueError(f"write KIND:FIELD or KIND/NAME:FIELD, such as Deployment:spec.replicas, not {entry!r}")
    steps = re.findall(_STEP, f".{found[3]}")
    return IgnoredField(
        found[1].lower(), found[2], tuple(Item(name) if name else word or key for word, name, key in steps)
    )


def ignored_fields(resource: Object) -> list[IgnoredField]:
    entries = re.split("[,\n]", annotations(resource["metadata"]).get(LEAVE, ""))
    try:
        return [parse_ignored_field(entry) for entry in entries if entry.strip()]
    except ValueError as error:
        raise ValueError(f"The annotation {LEAVE}: {error}.") from None


def differing(before: Any, after: Any, path: Path = ()) -> Iterator[Path]:
    """The paths of the fields that differ, apart from status and the metadata that the API server maintains."""
    if before == after or path in _BOOKKEEPING:
        return
    old, new = children(before), children(after)
    is_recast = ABSENT not in (before, after) and type(before) is not type(after)
    if old is None or new is None or is_recast or not (old or new):
        yield path
        return
    if isinstance(before, list) and [each for each in old if each in new] != [each for each in new if each in old]:
        yield path  # in another order
        return
    for step in old | new:
        pair = old.get(step, ABSENT), new.get(step, ABSENT)
        if isinstance(step, Item) and ABSENT in pair:
            yield (*path, step)
        else:
            yield from differing(*pair, (*path, step))


def without_bookkeeping(value: Any, path: Path = ()) -> Any:
    if not isinstance(value, dict):
        return value
    kept = {name: item for name, item in value.items() if (*path, name) not in _BOOKKEEPING}
    return {name: without_bookkeeping(item, (*path, name)) for name, item in kept.items()}


def get(value: Any, path: Path) -> Any:
    for step in path:
        value = (children(value) or {}).get(step, ABSENT)
    return value


def put(value: Any, path: Path, new: Any) -> Any:
    """A copy with `new` at the path, or without that field if `new` is ABSENT. It creates no list items."""
    if not path:
        return new
    step, inner = path[0], children(value)
    through_a_list = any(isinstance(each, Item) for each in path[:-1])
    if inner is None or (step not in inner and (new is ABSENT or through_a_list)):
        return value
    inner[step] = put(inner.get(step, ABSENT), path[1:], new)
    kept = {name: item for name, item in inner.items() if item is not ABSENT}
    return list(kept.values()) if isinstance(step, Item) else kept


def managers(metadata: Object, path: Path) -> list[Object]:
    """The entries of managedFields that have this field, or a part of it."""
    return [entry for entry in metadata.get("managedFields") or [] if _manages(entry.get("fieldsV1") or {}, path)]


def _manages(tree: Object, path: Path) -> bool:
    if not path:
        return True
    step = path[0]
    if isinstance(step, Item):  # where a list is keyed by another field, as ports are, any item may be the one
        keys = [key for key in tree if key.startswith("k:") and ('"name"' not in key or f'"{step.name}"' in key)]
        return any(_manages(tree[key], path[1:]) for key in keys)
    inner = tree.get(f"f:{step}")
    return inner is not None and (not inner or _manages(inner, path[1:]))


def children(value: Any) -> dict[Any, Any] | None:
    """The parts of a mapping, or of a list of named items. None for a value that is compared as a whole."""
    if value is ABSENT:
        return {}
    if isinstance(value, dict):
        return dict(value)
    if isinstance(value, list) and all(isinstance(item, dict) and isinstance(item.get("name"), str) for item in value):
        named = {Item(item["name"]): item for item in value}
        return named if len(named) == len(value) else None
    return None
