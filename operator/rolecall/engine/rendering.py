"""Notes which Jinja a template uses while it is rendered, for the text guard in for_2_18/."""

import types
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import jinja2

from rolecall.engine import jinja_text


@dataclass(frozen=True)
class _Read:
    value: Any
    jinja: list[str]  # as it was read: a template can add to a list or a map
    name: str | None
    environment: jinja2.Environment | None


class Rendering:
    def __init__(self, source: str, environment: jinja2.Environment) -> None:
        self._source, self._environment = source, environment
        self._reads: list[_Read] = []
        self._items: list[tuple[Any, Any]] = []

    def note_read(self, value: Any, name: str | None = None, environment: jinja2.Environment | None = None) -> None:
        """All of a value counts as used, unless it has a name in the source, which that environment parses."""
        if jinja := [*filter(jinja_text.OPENER.search, jinja_text.strings_in(value))]:
            self._reads.append(_Read(value, jinja, name, environment))

    def note_item(self, container: Any, item: Any) -> None:
        if self._reads:
            self._items.append((container, item))

    def origins(self) -> jinja_text.Origins:
        """Of `db` in `db.kind`, or of `vars` in `vars[name]`, only that item counts."""
        items = defaultdict(list)
        for container, item in self._items:
            items[id(container)].append(item)
        environments = {read.environment for read in self._reads if read.environment}
        depths = {each: jinja_text.depths_of(self._source, each) for each in environments}
        used: list[str] = []
        for read in self._reads:
            depth = depths[read.environment].get(read.name, 0) if read.name and read.environment else 0
            parts = list(_parts(read.value, depth, items))
            is_whole = not depth or any(isinstance(part, types.BuiltinMethodType) for part in parts)
            in_parts = set() if is_whole else set(jinja_text.strings_in(parts))
            used += (text for text in read.jinja if is_whole or text in in_parts)
        return jinja_text.Origins(
            written=jinja_text.strings_of(self._source, self._environment, with_text=True),
            read={text for text in used if not hasattr(text, "__UNSAFE__")},
            marked={text for text in used if hasattr(text, "__UNSAFE__")},
        )


def _parts(value: Any, depth: int, items: dict[int, list[Any]]) -> Iterator[Any]:
    if depth and isinstance(value, dict | list):
        for item in {id(item): item for item in items[id(value)]}.values():
            yield from _parts(item, depth - 1, items)
    else:
        yield value
