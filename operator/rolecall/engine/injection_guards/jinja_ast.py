"""Answers questions about a template's source, using Jinja's own parser. Pure functions."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import jinja2
from jinja2 import nodes

from rolecall.engine.injection_guards import single_braces
from rolecall.engine.injection_guards.jinja_text import OPENER, strings_in

_REPLACING = {"replace", "regex_replace"}
_SEARCHING = _REPLACING | {"split", "regex_search", "regex_findall", "startswith", "endswith", "find", "count"}


@dataclass
class Literals:
    """The literal strings in a template, and whether the template replaces text."""

    texts: set[str] = field(default_factory=set)  # those that can reach the result; not search patterns
    replaces: bool = False
    replaces_in_a_block: bool = False  # it replaces text in a literal that contains Jinja


def literals_in(source: str, environment: jinja2.Environment, brace_variables: Mapping[str, str]) -> Literals:
    literals = Literals()
    # Ansible doubles the backslashes in a task's strings, and not those in a file's.
    trees = [_parsed(each, environment) for each in {source, source.replace("\\", "\\\\")}]
    pending = [single_braces.join_braces(tree, brace_variables) for tree in trees]
    while pending:
        node = pending.pop()
        literals.texts.update(strings_in([getattr(node, "value", None), getattr(node, "data", None)]))
        name, subject, arguments = _filter_or_method(node)
        if subject and name in _REPLACING:
            literals.replaces = True
            literals.replaces_in_a_block |= _contains_jinja(subject)
        patterns: list[nodes.Node] = [*arguments[:1]] if name in _SEARCHING else []
        is_comparison = isinstance(node, nodes.Compare | nodes.Operand | nodes.Test)
        for child in node.iter_child_nodes():
            if not (isinstance(child, nodes.Const) and (is_comparison or any(child is each for each in patterns))):
                pending.append(child)
    return literals


def _contains_jinja(subject: nodes.Node) -> bool:
    """Whether the expression starts from a literal that contains Jinja, or has one as its `default`."""
    name, inner, arguments = _filter_or_method(subject)
    candidates = [subject, *arguments] if name in ("default", "d") else [subject]
    has_jinja = any(isinstance(each, nodes.Const) and OPENER.search(str(each.value)) for each in candidates)
    return has_jinja or bool(inner and _contains_jinja(inner))


def access_depths(source: str, environment: jinja2.Environment) -> dict[str, int]:
    """For each variable, the smallest number of keys that follow it: 1 for `db` in `db.kind ~ db['tls'].mode`."""
    depths: dict[str, int] = {}
    pending: list[tuple[nodes.Node, int]] = [(_parsed(source, environment), 0)]
    while pending:
        node, depth = pending.pop()
        if isinstance(node, nodes.Extends):  # another file then uses the same variables
            return {}
        if isinstance(node, nodes.Name):
            depths[node.name] = min(depth, depths.get(node.name, depth))
        is_key = isinstance(node, nodes.Getattr | nodes.Getitem) and not isinstance(vars(node).get("arg"), nodes.Slice)
        container = vars(node)["node"] if is_key else None
        pending += ((child, depth + 1 if child is container else 0) for child in node.iter_child_nodes())
    return depths


def string_constants(source: str, environment: jinja2.Environment) -> set[str]:
    """The quoted strings inside a template's `{{ }}` and `{% %}` blocks."""
    return set(strings_in([node.value for node in _parsed(source, environment).find_all(nodes.Const)]))


def _filter_or_method(node: nodes.Node) -> tuple[str, nodes.Node | None, list[nodes.Expr]]:
    """Returns the name of a filter or method call, the value that it is applied to, and its arguments."""
    if isinstance(node, nodes.Call) and isinstance(node.node, nodes.Getattr):
        return node.node.attr, node.node.node, node.args
    if not isinstance(node, nodes.Filter):
        return "", None, []
    if node.name == "map" and node.args and isinstance(node.args[0], nodes.Const):
        return str(node.args[0].value).rpartition(".")[2], node.node, node.args[1:]
    return node.name.rpartition(".")[2], node.node, node.args


def _parsed(source: str, environment: jinja2.Environment) -> nodes.Template:
    try:
        return environment.parse(source)
    except jinja2.TemplateSyntaxError:  # the template uses custom delimiters
        return nodes.Template([])
