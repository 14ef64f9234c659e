"""Rewrites `'{' ~ '{'` as `'{{'` in a template's syntax tree, so that the text guard sees that the role wrote it.

Both braces must come from the role. In `'{' ~ text`, untrusted text could supply the second brace and an expression.
"""

import contextlib
from collections.abc import Iterable, Mapping
from typing import Any

from jinja2 import nodes
from jinja2.visitor import NodeTransformer

from rolecall.engine.injection_guards.jinja_text import OPENER


def has_single_brace(value: Any) -> bool:
    """Whether this is a string that contains `{` but no Jinja."""
    return isinstance(value, str) and "{" in value and not OPENER.search(value)


def join_braces(tree: nodes.Template, variables: Mapping[str, str]) -> nodes.Node:
    """Returns the rewritten tree. `variables` are the role's variables whose value has a single brace."""
    is_needed = variables or any(has_single_brace(node.value) for node in tree.find_all(nodes.Const))
    return _Joiner(variables).generic_visit(tree) if is_needed else tree


class _Joiner(NodeTransformer):
    def __init__(self, variables: Mapping[str, str]) -> None:
        self._variables = dict(variables)

    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        match node := super().generic_visit(node):
            case nodes.Name(name=name, ctx="load") if name in self._variables:
                return nodes.Const(self._variables[name], environment=node.environment)
            case nodes.Assign(target=nodes.Name(name=name), node=nodes.Const(value=value)) if has_single_brace(value):
                self._variables[name] = value
            case nodes.Output():
                return nodes.Output(_merged(node.nodes))
            case nodes.Expr():
                return _computed(node) or _concatenated(node) or node
        return node


def _computed(node: nodes.Expr) -> nodes.Const | None:
    """Evaluates an expression that builds Jinja from constants alone, such as `'{' * 2`."""
    values = [each.value for each in node.find_all(nodes.Const)]
    if any(map(has_single_brace, values)) and not any(OPENER.search(str(value)) for value in values):
        with contextlib.suppress(nodes.Impossible):
            if isinstance(value := node.as_const(), str) and OPENER.search(value):
                return nodes.Const(value, environment=node.environment)
    return None


def _concatenated(node: nodes.Expr) -> nodes.Concat | None:
    match node:
        case nodes.Add(left=left, right=right) if any(
            has_single_brace(each.value) for each in node.find_all(nodes.Const)
        ):
            parts = [left, right]
        case nodes.Concat(nodes=parts):
            pass
        case nodes.Filter(name="join", node=nodes.List(items=parts), args=[] | [nodes.Const(value="")]):
            pass
        case _:
            return None
    return nodes.Concat(_merged(parts), environment=node.environment)


def _merged(parts: Iterable[nodes.Expr]) -> list[nodes.Expr]:
    """Joins each literal that ends in a brace to the literal after it."""
    merged: list[nodes.Expr] = []
    for whole in parts:
        for part in whole.nodes if isinstance(whole, nodes.Concat) else [whole]:
            if merged and _text(merged[-1]).endswith("{") and _text(part):
                merged[-1] = nodes.Const(_text(merged[-1]) + _text(part), environment=part.environment)
            else:
                merged.append(part)
    return merged


def _text(node: nodes.Expr) -> str:
    match node:
        case nodes.Const(value=str(text)) | nodes.TemplateData(data=text):
            return text
    return ""
