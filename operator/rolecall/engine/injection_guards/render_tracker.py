"""Records which Jinja a template reads while it is rendered, for callbacks/rolecall_text_guard.py."""

import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jinja2

from rolecall.engine.injection_guards import jinja_ast, jinja_text, single_braces


def _jinja_in(value: Any) -> Iterator[tuple[str, bool]]:
    """Yields each string that contains Jinja, and whether it is trusted.

    A value is trusted if it has no unsafe mark. Dict keys cannot be marked, so a key is trusted only if it is from
    YAML.
    """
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
    """A list or dict that contains Jinja. For `db.kind` or `vars[name]`, only that one item counts as read."""

    def __init__(self, value: Any, jinja: set[tuple[str, bool]], depth: int) -> None:
        self._jinja = jinja  # a snapshot, because a template can add to a list or dict
        self._value = value  # keeps it and its items alive, so that their ids are not reused
        self._depths = {id(value): depth}
        self._items: dict[int, Any] = {}

    def jinja_read_by(self, container: Any, item: Any) -> set[tuple[str, bool]]:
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


class RenderTracker:
    """Tracks one rendering of one template."""

    def __init__(self, source: str, environment: jinja2.Environment) -> None:
        source = source.partition("\n")[2] if source.startswith(jinja_text.HEADER) else source
        self._source, self._environment = source, environment
        self._files: set[str] = set()
        self._depths: dict[str, int] | None = None
        self._variables: dict[str, _Variable] = {}
        self._brace_variables: dict[str, str] = {}
        self._read: set[tuple[str, bool]] = set()
        self._origins = jinja_text.Origins()
        self._unparsed: list[str | Path] = [source]  # parsed on demand, as few results contain Jinja

    def record_file(self, path: str) -> None:
        """Records a file that the template includes, imports or extends."""
        if path not in self._files:
            self._files.add(path)
            self._unparsed.append(Path(path))

    def record_value(self, value: Any) -> None:
        self._read.update(_jinja_in(value))

    def record_variable(self, name: str, value: Any, environment: jinja2.Environment) -> None:
        """Records a variable that the template's own source names. `environment` can parse that source."""
        self._environment = environment  # with the file's own delimiters
        if hasattr(value, "ansible_pos") and single_braces.has_single_brace(value):  # from the role's YAML
            self._brace_variables[name] = value
        if not (jinja := set(_jinja_in(value))):
            return
        if self._depths is None:
            self._depths = jinja_ast.access_depths(self._source, environment)
        if self._depths.get(name) and isinstance(value, dict | list):
            self._variables[name] = _Variable(value, jinja, self._depths[name])  # a loop reads it on each iteration
        else:
            self._read |= jinja

    def record_item(self, container: Any, item: Any) -> Any:
        """Records that the template reads `item` from `container`, and returns what the template should get."""
        if self._variables and type(item) is types.BuiltinMethodType and item.__qualname__ == "dict.get":
            return lambda *arguments: self.record_item(container, item(*arguments))
        for variable in self._variables.values():
            self._read |= variable.jinja_read_by(container, item)
        return item

    def origins(self) -> jinja_text.Origins:
        """The origins of all the Jinja that the template has read so far."""
        while self._unparsed:
            source = self._unparsed.pop()
            source = source.read_text(errors="replace") if isinstance(source, Path) else source
            literals = jinja_ast.literals_in(source, self._environment, self._brace_variables)
            self._origins.add_literals(literals.texts, literals.replaces, literals.replaces_in_a_block)
        while self._read:
            self._origins.add_value(*self._read.pop())
        return self._origins
