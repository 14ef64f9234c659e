"""Chooses objects and fields to edit or delete behind the role's back, as a person might. No I/O."""

import random
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rolecall.kube import field_paths
from rolecall.kube.objects import Key, Object
from rolecall_tools.drill.record import Snapshot
from rolecall_tools.drill.scenario import ObjectFilter

_KINDS_WITH_DATA = ("Secret", "PersistentVolumeClaim", "PersistentVolume", "Namespace", "CustomResourceDefinition")
_NOT_EDITED = ("apiVersion", "kind", "metadata", "status")
_MAX_ATTEMPTS = 20


def choose_targets(
    created: Iterable[Key], found: Snapshot, excluded: Sequence[ObjectFilter], rng: random.Random
) -> list[Key]:
    """Picks one object of each kind. Skips those that have no owner or hold data, as no role could recreate them."""
    by_kind: dict[str, list[Key]] = {}
    for key in sorted(created, key=lambda key: (key.kind.name, key.name)):
        live = found.get((key.kind.name, key.name))
        is_excluded = any(part.covers(key.kind.name, key.name) and not part.path for part in excluded)
        if (
            live
            and live["metadata"].get("ownerReferences")
            and key.kind.name not in _KINDS_WITH_DATA
            and not is_excluded
        ):
            by_kind.setdefault(key.kind.name, []).append(key)
    return [rng.choice(keys) for keys in by_kind.values()]


def edits(
    key: Key, manifest: Object, live: Object, excluded: Sequence[ObjectFilter], rng: random.Random
) -> Iterator[tuple[field_paths.Path, Object]]:
    """Yields copies of the object, each with a different value in one field that the role set.

    The API server will refuse some of them, so the caller tries one after another.
    """
    excluded_paths = [part.path for part in excluded if part.covers(key.kind.name, key.name)]
    body = {name: item for name, item in manifest.items() if name not in _NOT_EDITED}
    paths = [path for path in _leaves(body, ()) if not any(path[: len(each)] == each for each in excluded_paths)]
    rng.shuffle(paths)
    for path in paths[:_MAX_ATTEMPTS]:
        value = field_paths.get(live, path)
        if isinstance(value, bool | int | str):
            other = not value if isinstance(value, bool) else value + 1 if isinstance(value, int) else f"{value}x"
            yield path, field_paths.put(live, path, other)


def _leaves(value: Any, path: field_paths.Path) -> Iterator[field_paths.Path]:
    inner = field_paths.children(value)
    if inner is None:
        yield path
    for step, item in sorted((inner or {}).items(), key=lambda entry: str(entry[0])):
        if not (step == "name" and path and isinstance(path[-1], field_paths.Item)):
            yield from _leaves(item, (*path, step))
