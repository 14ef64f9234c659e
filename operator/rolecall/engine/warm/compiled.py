"""Compiled templates, kept for this run and for later ones.

A template's code depends on the filters and tests that it names: whether each exists, and whether it is passed the
context. A role can change both between runs, so they are kept with the code and compared.
"""

import marshal
from collections.abc import Callable, Hashable
from types import CodeType
from typing import Any

import jinja2
from jinja2.compiler import CodeGenerator

from rolecall.engine.warm import memory

Plugin = tuple[str, str]  # "filters" or "tests", and its name
_used: set[Plugin] = set()  # by what is being compiled
_conventions: dict[Plugin, object] = {}  # in this run


class _Code:
    def __init__(self, code: CodeType, conventions: dict[Plugin, object]) -> None:
        self.code, self.conventions = code, conventions

    def __reduce__(self) -> tuple[Any, ...]:  # pickle cannot carry code
        return _load, (marshal.dumps(self.code), self.conventions)


def _load(data: bytes, conventions: dict[Plugin, object]) -> _Code:
    return _Code(marshal.loads(data), conventions)


def note_plugins_of(generator: type[CodeGenerator]) -> None:
    write_call = generator._filter_test_common

    def noting_plugin(self: Any, node: Any, frame: Any, is_filter: bool) -> Any:
        _used.add(("filters" if is_filter else "tests", node.name))
        return write_call(self, node, frame, is_filter)

    generator._filter_test_common = noting_plugin  # type: ignore[method-assign]


def recall(environment: Any, key: Hashable) -> CodeType | None:
    found: _Code | None = memory.recall(key)
    if found and all(_convention(environment, plugin) == old for plugin, old in found.conventions.items()):
        return found.code
    return None


def compile_and_keep(
    environment: Any,
    key: Hashable,
    make: Callable[[], CodeType],
    for_later_runs: bool,
    may_keep: Callable[[], bool] = lambda: True,
) -> CodeType:
    """`may_keep` is asked after `make` has run."""
    _used.clear()
    code = make()
    if may_keep():
        found = _Code(code, {plugin: _convention(environment, plugin) for plugin in list(_used)})
        memory.remember(key, found, for_later_runs=for_later_runs)
    return code


def plain(value: Hashable) -> Hashable:
    """Without what Ansible adds to a string."""
    return str.__str__(value) if isinstance(value, str) else value


def _convention(environment: Any, plugin: Plugin) -> object:
    if not _conventions.get(plugin):
        try:
            function = getattr(environment, plugin[0]).get(plugin[1])
        except jinja2.TemplateSyntaxError:  # as 2.18 says that there is none
            return None
        _conventions[plugin] = function and str(getattr(function, "jinja_pass_arg", "plain"))
    return _conventions[plugin]
