"""What the source of a template shows, by Jinja's own parser, for the guards in for_2_18/. Pure."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import jinja2
from jinja2 import nodes

from rolecall.engine import single_braces
from rolecall.engine.jinja_text import OPENER, strings_in

_REPLACING = {"replace", "regex_replace"}
_SEARCHING = _REPLACING | {"split", "regex_search", "regex_findall", "startswith", "endswith", "find", "count"}


@dataclass
class Written:
    texts: set[str] = field(default_factory=set)  # that may get into the result, so none that is only searched for
    replaces: bool = False
    replaces_in_a_block: bool = False


def written_in(source: str, environment: jinja2.Environment, brace_variables: Mapping[str, str]) -> Written:
    written = Written()
    # Ansible doubles the backslashes in a task's strings, and not those in a file's.
    trees = [_parsed(each, environment) for each in {source, source.replace("\\", "\\\\")}]
    waiting = [single_braces.joined(tree, brace_variables) for tree in trees]
    while waiting:
        node = waiting.pop()
        written.texts.update(strings_in([getattr(node, "value", None), getattr(node, "data", None)]))
        name, subject, arguments = _application(node)
        if subject and name in _REPLACING:
            written.replaces = True
            written.replaces_in_a_block |= _has_a_block(subject)
        patterns: list[nodes.Node] = [*arguments[:1]] if name in _SEARCHING else []
        is_comparison = isinstance(node, nodes.Compare | nodes.Operand | nodes.Test)
        for child in node.iter_child_nodes():
            if not (isinstance(child, nodes.Const) and (is_comparison or any(child is each for each in patterns))):
                waiting.append(child)
    return written


def _has_a_block(subject: nodes.Node) -> bool:
    """As its own text, or as its default."""
    name, inner, arguments = _application(subject)
    given = [subject, *arguments] if name in ("default", "d") else [subject]
    has_it = any(isinstance(each, nodes.Const) and OPENER.search(str(each.value)) for each in given)
    return has_it or bool(inner and _has_a_block(inner))


def depths_of(source: str, environment: jinja2.Environment) -> dict[str, int]:
    """For each name in a template, the fewest keys that follow it: 1 for `db` in `db.kind ~ db['tls'].mode`."""
    depths: dict[str, int] = {}
    waiting: list[tuple[nodes.Node, int]] = [(_parsed(source, environment), 0)]
    while waiting:
        node, depth = waiting.pop()
        if isinstance(node, nodes.Extends):  # another file then uses the same variables
            return {}
        if isinstance(node, nodes.Name):
            depths[node.name] = min(depth, depths.get(node.name, depth))
        is_key = isinstance(node, nodes.Getattr | nodes.Getitem) and not isinstance(vars(node).get("arg"), nodes.Slice)
        container = vars(node)["node"] if is_key else None
        waiting += ((child, depth + 1 if child is container else 0) for child in node.iter_child_nodes())
    return depths


def strings_of(source: str, environment: jinja2.Environment) -> set[str]:
    """Those in a template's blocks."""
    return set(strings_in([node.value for node in _parsed(source, environment).find_all(nodes.Const)]))


def _application(node: nodes.Node) -> tuple[str, nodes.Node | None, list[nodes.Expr]]:
    """The name of a filter or a method, what it is applied to, and its arguments."""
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
    except jinja2.TemplateSyntaxError:  # it has set other delimiters
        return nodes.Template([])
