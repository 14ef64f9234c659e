"""What a person might do to the objects that a role has written. Pure."""

import random
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rolecall.kube import field_paths
from rolecall.kube.objects import Key, Object
from rolecall_tools.drill.record import Snapshot
from rolecall_tools.drill.scenario import Part

_HOLD_DATA = ("Secret", "PersistentVolumeClaim", "PersistentVolume", "Namespace", "CustomResourceDefinition")
_IDENTITY = ("apiVersion", "kind", "metadata", "status")
_MOST_TRIES = 20


def victims(created: Iterable[Key], found: Snapshot, spared: Sequence[Part], chance: random.Random) -> list[Key]:
    """One of each kind. What has no owner or holds data is left alone, since no role could bring that back."""
    by_kind: dict[str, list[Key]] = {}
    for key in sorted(created, key=lambda key: (key.kind.name, key.name)):
        live = found.get((key.kind.name, key.name))
        is_spared = any(part.covers(key.kind.name, key.name) and not part.path for part in spared)
        if live and live["metadata"].get("ownerReferences") and key.kind.name not in _HOLD_DATA and not is_spared:
            by_kind.setdefault(key.kind.name, []).append(key)
    return [chance.choice(keys) for keys in by_kind.values()]


def edits(
    key: Key, manifest: Object, live: Object, spared: Sequence[Part], chance: random.Random
) -> Iterator[tuple[field_paths.Path, Object]]:
    """Copies of the object, each with another value in one field that the role has set. Some will be refused."""
    kept = [part.path for part in spared if part.covers(key.kind.name, key.name)]
    body = {name: item for name, item in manifest.items() if name not in _IDENTITY}
    paths = [path for path in _leaves(body, ()) if not any(path[: len(each)] == each for each in kept)]
    chance.shuffle(paths)
    for path in paths[:_MOST_TRIES]:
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
