"""Caches compiled templates, for this run and for later runs.

A template's compiled code depends on the filters and tests that it uses: whether each exists, and whether it takes the
Jinja context. Editing a role can change both, so they are stored with the code and compared on each lookup.
"""

import marshal
from collections.abc import Callable, Hashable
from types import CodeType
from typing import Any

import jinja2
from jinja2.compiler import CodeGenerator

from rolecall.engine.warm import cache

Plugin = tuple[str, str]  # "filters" or "tests", and its name
_used: set[Plugin] = set()  # by the template that is being compiled
_signatures: dict[Plugin, object] = {}  # in this run


class _Code:
    def __init__(self, code: CodeType, signatures: dict[Plugin, object]) -> None:
        self.code, self.signatures = code, signatures

    def __reduce__(self) -> tuple[Any, ...]:  # pickle does not support code objects
        return _load, (marshal.dumps(self.code), self.signatures)


def _load(data: bytes, signatures: dict[Plugin, object]) -> _Code:
    return _Code(marshal.loads(data), signatures)


def track_plugins_of(generator: type[CodeGenerator]) -> None:
    write_call = generator._filter_test_common

    def recording_plugin(self: Any, node: Any, frame: Any, is_filter: bool) -> Any:
        _used.add(("filters" if is_filter else "tests", node.name))
        return write_call(self, node, frame, is_filter)

    generator._filter_test_common = recording_plugin  # type: ignore[method-assign]


def get(environment: Any, key: Hashable) -> CodeType | None:
    found: _Code | None = cache.get(key)
    if found and all(_signature(environment, plugin) == old for plugin, old in found.signatures.items()):
        return found.code
    return None


def compile_and_cache(
    environment: Any,
    key: Hashable,
    compile_source: Callable[[], CodeType],
    for_later_runs: bool,
    is_cacheable: Callable[[], bool] = lambda: True,
) -> CodeType:
    """Compiles a template, and caches the code if `is_cacheable` returns True afterwards."""
    _used.clear()
    code = compile_source()
    if is_cacheable():
        found = _Code(code, {plugin: _signature(environment, plugin) for plugin in list(_used)})
        cache.put(key, found, for_later_runs=for_later_runs)
    return code


def plain(value: Hashable) -> Hashable:
    """Converts Ansible's subclasses of str to a plain str, for use in a cache key."""
    return str.__str__(value) if isinstance(value, str) else value


def _signature(environment: Any, plugin: Plugin) -> object:
    """How Jinja calls this filter or test, or None if it does not exist."""
    if not _signatures.get(plugin):
        try:
            function = getattr(environment, plugin[0]).get(plugin[1])
        except jinja2.TemplateSyntaxError:  # how 2.18 reports a missing plugin
            return None
        _signatures[plugin] = function and str(getattr(function, "jinja_pass_arg", "plain"))
    return _signatures[plugin]
