"""Finds the real filters and tests that a runbook names: Jinja's, Ansible's, and those of collections."""

import functools
import importlib
import inspect
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import jinja2
from ansible.plugins.filter import core, mathstuff, urls, urlsplit
from ansible.plugins.test import core as core_tests
from ansible.plugins.test import files as file_tests
from ansible.plugins.test import mathstuff as math_tests

from rolecall_tools.model_check import outside, tasks
from rolecall_tools.model_check.content import Content

Function = Callable[..., Any]

# Ansible's versions of these only adapt Jinja's to its own undefined values.
_JINJA_FIRST = ("d", "default", "map", "select", "selectattr", "reject", "rejectattr", "groupby")
_JINJA_TESTS_FIRST = ("defined", "undefined")
_DEPEND_ON_THE_MACHINE = ("random", "shuffle", "strftime", "fileglob", "realpath", "expanduser", "expandvars")
_ACCEPT_UNDEFINED = ("d", "default", "defined", "undefined", "ternary", "mandatory")


class Plugins(dict[str, Function]):
    """Jinja's table of filters or of tests. A collection's filter is imported when it is first named."""

    def __init__(self, built_in: dict[str, Function], content: Content | None = None) -> None:
        super().__init__({name: _like_ansible(name, function) for name, function in built_in.items()})
        self._content = content

    def __missing__(self, name: str) -> Function:
        short = name.removeprefix(tasks.BUILTIN)
        if short != name:
            return self[short]
        if not (self._content and (function := _from_collection(self._content, name))):
            raise KeyError(name)
        return self.setdefault(name, _like_ansible(name, function))

    def get(self, name: str, default: Any = None) -> Any:
        try:
            return self[name]
        except KeyError:
            return default


def filters(content: Content) -> Plugins:
    found: dict[str, Any] = dict(jinja2.filters.FILTERS)
    for module in (core, mathstuff, urls, urlsplit):
        found |= {name: each for name, each in module.FilterModule().filters().items() if name not in _JINJA_FIRST}
    return Plugins(found | dict.fromkeys(_DEPEND_ON_THE_MACHINE, outside.unknown), content)


def tests() -> Plugins:
    found: dict[str, Any] = dict(jinja2.tests.TESTS)
    for module in (core_tests, math_tests):
        found |= {name: each for name, each in module.TestModule().tests().items() if name not in _JINJA_TESTS_FIRST}
    return Plugins(found | dict.fromkeys(file_tests.TestModule().tests(), outside.unknown))


def _from_collection(content: Content, name: str) -> Function | None:
    collection, _, short = name.rpartition(".")
    modules: Iterator[Any]
    if f"{collection}." == tasks.OURS:
        paths = filter(None, map(content.path, content.names("plugins/filter/*.py")))
        modules = (content.plugin(f"filter.{path.stem}") for path in paths if short.encode() in path.read_bytes())
    else:
        modules = _installed(collection, short)
    tables = (module.FilterModule().filters() for module in modules if hasattr(module, "FilterModule"))
    return next((table[short] for table in tables if short in table), None)


def _installed(collection: str, short: str) -> Iterator[Any]:
    try:
        package = importlib.import_module(f"ansible_collections.{collection}.plugins.filter")
        for path in sorted(path for folder in package.__path__ for path in Path(folder).glob("*.py")):
            if short.encode() in path.read_bytes():
                yield importlib.import_module(f"{package.__name__}.{path.stem}")
    except ImportError:
        return


def _like_ansible(name: str, function: Function) -> Function:
    """Makes a function refuse an undefined input, and return a list in place of an iterator."""
    if name in _ACCEPT_UNDEFINED:
        return function
    position = int(hasattr(function, "jinja_pass_arg"))
    if getattr(function, "jinja_async_variant", False):  # a slower wrapper that only chooses this function
        function = inspect.unwrap(function)
        position = int(hasattr(function, "jinja_pass_arg"))

    @functools.wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        if isinstance(arguments[position], jinja2.Undefined):
            arguments[position]._fail_with_undefined_error()
        result = function(*arguments, **options)
        return list(result) if hasattr(result, "__next__") else result

    return call
