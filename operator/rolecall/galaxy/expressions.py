"""The filters, tests and lookups that a piece of Jinja names. Pure."""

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
# Filters that are given the name of a plugin: of which kind, and as which argument.
_BY_NAME = {
    "map": ("filter", 0),
    "select": ("test", 0),
    "reject": ("test", 0),
    "selectattr": ("test", 1),
    "rejectattr": ("test", 1),
}


class Named(NamedTuple):
    kind: str
    name: str
    line: int


@functools.lru_cache(4096)
def named_in(template: str) -> tuple[Named, ...]:
    """Raises jinja2.TemplateSyntaxError. One that the template asks about, with `is filter`, may well be missing."""
    found = list(_parse(template).find_all((nodes.Filter, nodes.Test, nodes.Call, nodes.Macro)))
    asked = {
        (test.name, test.node.value)
        for test in found
        if isinstance(test, nodes.Test) and isinstance(test.node, nodes.Const)
    }
    return tuple(each for each in _named(found) if (each.kind, each.name) not in asked)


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


def _named(found: Sequence[nodes.Node]) -> Iterator[Named]:
    lookups = _LOOKUPS - {node.name for node in found if isinstance(node, nodes.Macro)}
    for node in found:
        if isinstance(node, nodes.Test):
            yield Named("test", node.name, node.lineno)
        elif isinstance(node, nodes.Filter):
            yield Named("filter", node.name, node.lineno)
            if by_name := _BY_NAME.get(node.name.removeprefix("ansible.builtin.")):
                yield from _argument(node.args, *by_name)
        elif isinstance(node, nodes.Call) and isinstance(node.node, nodes.Name) and node.node.name in lookups:
            yield from _argument(node.args, "lookup", 0)


def _argument(arguments: list[nodes.Expr], kind: str, index: int) -> Iterator[Named]:
    for argument in arguments[index : index + 1]:
        if isinstance(argument, nodes.Const) and isinstance(argument.value, str) and "{" not in argument.value:
            yield Named(kind, argument.value, argument.lineno)
