"""Notes which Jinja a template uses while it is rendered, for the text guard in for_2_18/."""

import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jinja2

from rolecall.engine import jinja_source, jinja_text, single_braces


def _jinja_in(value: Any) -> Iterator[tuple[str, bool]]:
    """Each text that holds Jinja, and whether that is the role's own. A key has no mark, so it must be from YAML."""
    if isinstance(value, str):
        if jinja_text.OPENER.search(value):
            yield value, not hasattr(value, "__UNSAFE__")
    elif isinstance(value, dict):
        for key, item in value.items():
            if isinstance(key, str) and jinja_text.OPENER.search(key):
                yield key, hasattr(key, "ansible_pos")
            yield from _jinja_in(item)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _jinja_in(item)


class _Variable:
    """One that holds Jinja. Of `db` in `db.kind`, or of `vars` in `vars[name]`, only that item counts as used."""

    def __init__(self, value: Any, jinja: set[tuple[str, bool]], depth: int) -> None:
        self._jinja = jinja  # as it was read: a template can add to a list or a map
        self._value = value  # kept, as are its items, so that no other object gets one of their ids
        self._depths = {id(value): depth}
        self._items: dict[int, Any] = {}

    def used_by(self, container: Any, item: Any) -> set[tuple[str, bool]]:
        depth = self._depths.get(id(container))
        if not depth or id(item) in self._items:
            return set()
        if isinstance(item, types.BuiltinMethodType):
            self._depths.clear()
            return self._jinja
        self._items[id(item)] = item
        if depth > 1 and isinstance(item, dict | list):
            self._depths[id(item)] = depth - 1
            return set()
        return self._jinja.intersection(_jinja_in(item))


class Rendering:
    def __init__(self, source: str, environment: jinja2.Environment) -> None:
        source = source.partition("\n")[2] if source.startswith(jinja_text.HEADER) else source
        self._source, self._environment = source, environment
        self._files: set[str] = set()
        self._depths: dict[str, int] | None = None
        self._variables: dict[str, _Variable] = {}
        self._brace_variables: dict[str, str] = {}
        self._used: set[tuple[str, bool]] = set()
        self._origins = jinja_text.Origins()
        self._unparsed: list[str | Path] = [source]  # few templates make Jinja, so the rest waits until one has

    def note_file(self, path: str) -> None:
        """One that the template includes, imports or extends."""
        if path not in self._files:
            self._files.add(path)
            self._unparsed.append(Path(path))

    def note_value(self, value: Any) -> None:
        self._used.update(_jinja_in(value))

    def note_variable(self, name: str, value: Any, environment: jinja2.Environment) -> None:
        """One that the template's own source names, which that environment parses."""
        self._environment = environment  # with the file's own delimiters
        if hasattr(value, "ansible_pos") and single_braces.has_one(value):  # from the role's YAML
            self._brace_variables[name] = value
        if not (jinja := set(_jinja_in(value))):
            return
        if self._depths is None:
            self._depths = jinja_source.depths_of(self._source, environment)
        if self._depths.get(name) and isinstance(value, dict | list):
            self._variables[name] = _Variable(value, jinja, self._depths[name])  # a loop reads it in each turn
        else:
            self._used |= jinja

    def noted(self, container: Any, item: Any) -> Any:
        """The item, as the template is to get it."""
        if self._variables and type(item) is types.BuiltinMethodType and item.__qualname__ == "dict.get":
            return lambda *arguments: self.noted(container, item(*arguments))
        for variable in self._variables.values():
            self._used |= variable.used_by(container, item)
        return item

    def origins(self) -> jinja_text.Origins:
        """As far as the template has come."""
        while self._unparsed:
            source = self._unparsed.pop()
            source = source.read_text(errors="replace") if isinstance(source, Path) else source
            written = jinja_source.written_in(source, self._environment, self._brace_variables)
            self._origins.add_written(written.texts, written.replaces, written.replaces_in_a_block)
        while self._used:
            self._origins.add_used(*self._used.pop())
        return self._origins
