"""Compiles Jinja as Ansible would, once for each text, so that thousands of runs take seconds."""

import functools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.nativetypes import NativeEnvironment
from jinja2.visitor import NodeTransformer

from rolecall_tools.model_check import filters, outside
from rolecall_tools.model_check.content import Content

Lookup = Callable[[str], Any]  # gives a variable's value
GLOBALS: dict[str, Any] = {
    **jinja2.defaults.DEFAULT_NAMESPACE,
    **dict.fromkeys(("lookup", "query", "q", "now"), outside.unknown),
}
_DICT_METHODS = frozenset(dir(dict))


class Undefined(jinja2.ChainableUndefined, jinja2.StrictUndefined):
    """As in Ansible, `missing.a.b | default(1)` works, and any other use fails."""


class _Environment(NativeEnvironment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        if isinstance(obj, dict) and attribute not in _DICT_METHODS:
            return obj[attribute] if attribute in obj else Undefined(f"there is no field {attribute}")
        return super().getattr(obj, attribute)


class _LazyVariables(NodeTransformer):
    """Rewrites `x` to `_lookup['x']`. Jinja would read all variables first, even one that `and` never reaches."""

    def __init__(self, names: set[str]) -> None:
        self._names = names

    def visit_Name(self, node: nodes.Name) -> nodes.Node:
        if node.name not in self._names:
            return node
        return nodes.Getitem(nodes.Name("_lookup", "load"), nodes.Const(node.name), "load", lineno=node.lineno)

    def visit_Output(self, node: nodes.Output) -> nodes.Node:
        """Hides constants from Jinja, which would turn `{{ false and x }}` into the text "False"."""
        self.generic_visit(node)
        variable = nodes.Name("_lookup", "load")
        parts = [each if isinstance(each, nodes.TemplateData) else nodes.And(variable, each) for each in node.nodes]
        return nodes.Output(parts).set_lineno(node.lineno)


class _Subscript:
    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup

    def __getitem__(self, name: str) -> Any:
        try:
            return self._lookup(name)
        except (AttributeError, TypeError, LookupError) as error:  # Jinja would take these for a missing key
            raise jinja2.TemplateRuntimeError(f"{name}: {error}") from error


class Jinja:
    def __init__(self, content: Content) -> None:
        self.environment = _Environment(undefined=Undefined, trim_blocks=True, optimized=False)
        vars(self.environment).update(filters=filters.filters(content), tests=filters.tests())
        self._compiled = functools.cache(self._compile)
        # All templates share it, because making one costs more than most expressions. Each reads _lookup at its start.
        self._context = jinja2.runtime.Context(self.environment, {}, None, {})

    def _compile(self, text: str) -> jinja2.Template:
        tree = self.environment.parse(text)
        return self.environment.from_string(
            _LazyVariables(variables_in(tree)).visit(tree).set_environment(self.environment)
        )

    def render(self, text: str, lookup: Lookup) -> Any:
        """Returns the value of a template. It is a string unless the template is a single expression."""
        self._context.vars = {"_lookup": _Subscript(lookup)}
        parts: list[Any] = list(self._compiled(text).root_render_func(self._context))
        return parts[0] if len(parts) == 1 else "".join(map(str, parts))

    def resolve(self, value: Any, lookup: Lookup) -> Any:
        """Evaluates the templates anywhere in a YAML value."""
        if isinstance(value, str):
            return self.render(value, lookup) if is_template(value) else value
        if isinstance(value, dict):
            return {key: self.resolve(item, lookup) for key, item in value.items()}
        return [self.resolve(item, lookup) for item in value] if isinstance(value, list) else value


def is_template(text: str) -> bool:
    return "{{" in text or "{%" in text


@functools.cache
def as_template(condition: str) -> str:
    return f"{{{{ {only_expression(condition) or condition} }}}}"


def only_expression(value: Any) -> str | None:
    """Returns `a and b` for the template `{{ a and b }}`, and None for any other value."""
    text = value.strip() if isinstance(value, str) else ""
    return text[2:-2].strip() if text.startswith("{{") and text.endswith("}}") and not is_template(text[2:]) else None


def templates_in(value: Any) -> Iterator[str]:
    if isinstance(value, str) and is_template(value):
        yield value
    elif isinstance(value, dict | list):
        items: Iterable[Any] = value.values() if isinstance(value, dict) else value
        for item in items:
            yield from templates_in(item)


def variables_in(tree: nodes.Template) -> set[str]:
    """Returns the names that a template reads and does not set itself."""
    names = list(tree.find_all(nodes.Name))
    own = {name.name for name in names if name.ctx != "load"} | {macro.name for macro in tree.find_all(nodes.Macro)}
    return {name.name for name in names} - own - {"loop"}


def defined(value: Any) -> Any:
    """Returns the value. Raises UndefinedError if any part of it is undefined."""
    if isinstance(value, jinja2.Undefined):
        value._fail_with_undefined_error()
    if type(value) in (dict, list):
        for item in value.values() if isinstance(value, dict) else value:
            defined(item)
    return value
