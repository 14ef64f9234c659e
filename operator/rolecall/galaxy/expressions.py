"""Finds the filters, tests and lookups that a Jinja template uses. Pure functions."""

import ast
import contextlib
import functools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import jinja2
from jinja2 import nodes

_HEADER = "#jinja2:"
_JINJA = jinja2.Environment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])
_LOOKUPS = {"lookup", "query", "q"}
# Filters that take a plugin's name as an argument: the kind of plugin, and the argument's index.
_BY_NAME = {
    "map": ("filter", 0),
    "select": ("test", 0),
    "reject": ("test", 0),
    "selectattr": ("test", 1),
    "rejectattr": ("test", 1),
}


class PluginName(NamedTuple):
    kind: str
    name: str
    line: int


@functools.lru_cache(4096)
def plugins_in(template: str) -> tuple[PluginName, ...]:
    """The plugins that the template needs. Raises jinja2.TemplateSyntaxError.

    A plugin that the template checks for, as in `'name' is filter`, is optional and so is left out.
    """
    found = list(_parse(template).find_all((nodes.Filter, nodes.Test, nodes.Call, nodes.Macro)))
    optional = {
        (test.name, test.node.value)
        for test in found
        if isinstance(test, nodes.Test) and isinstance(test.node, nodes.Const)
    }
    return tuple(each for each in _plugin_names(found) if (each.kind, each.name) not in optional)


def _parse(template: str) -> nodes.Template:
    if not template.startswith(_HEADER):
        return _JINJA.parse(template)
    header, newline, rest = template.removeprefix(_HEADER).partition("\n")
    delimiters: dict[str, Any] = {}
    for name, _, value in (setting.partition(":") for setting in header.split(",")):
        if name.strip().endswith("_string") and hasattr(_JINJA, name.strip()):
            with contextlib.suppress(ValueError, SyntaxError):
                delimiters[name.strip()] = str(ast.literal_eval(value.strip()))
    return _JINJA.overlay(**delimiters).parse(newline + rest)


def _plugin_names(found: Sequence[nodes.Node]) -> Iterator[PluginName]:
    lookups = _LOOKUPS - {node.name for node in found if isinstance(node, nodes.Macro)}
    for node in found:
        if isinstance(node, nodes.Test):
            yield PluginName("test", node.name, node.lineno)
        elif isinstance(node, nodes.Filter):
            yield PluginName("filter", node.name, node.lineno)
            if by_name := _BY_NAME.get(node.name.removeprefix("ansible.builtin.")):
                yield from _argument(node.args, *by_name)
        elif isinstance(node, nodes.Call) and isinstance(node.node, nodes.Name) and node.node.name in lookups:
            yield from _argument(node.args, "lookup", 0)


def _argument(arguments: list[nodes.Expr], kind: str, index: int) -> Iterator[PluginName]:
    for argument in arguments[index : index + 1]:
        if isinstance(argument, nodes.Const) and isinstance(argument.value, str) and "{" not in argument.value:
            yield PluginName(kind, argument.value, argument.lineno)
