"""Copies the list or map that a template gives, without printing and parsing it.

Why: Ansible turns the value into text, and parses that as Python to get a list or a map back.

Guard: only for values that come back equal and with built-in types: text, whole numbers, booleans and None, nested no
deeper than Python's parser allows. The copy is marked unsafe as Ansible would mark it.
"""

import itertools
from collections.abc import Iterable
from typing import Any

from ansible.parsing.yaml.objects import AnsibleUnicode
from ansible.template import AnsibleEnvironment, native_helpers
from ansible.utils.unsafe_proxy import AnsibleUnsafeText

_MAX_DEPTH = 40
_SAME = frozenset({str, int, bool, type(None)})
_TEXT = frozenset({AnsibleUnicode, AnsibleUnsafeText})


class _NoLiteral(Exception):
    pass


def install() -> None:
    AnsibleEnvironment.concat = staticmethod(_concat)


def _concat(nodes: Iterable[Any]) -> Any:
    nodes = iter(nodes)
    head = list(itertools.islice(nodes, 2))
    if len(head) == 1 and type(head[0]) in (dict, list):
        try:
            copied = _literal(head[0], _MAX_DEPTH)
        except _NoLiteral:
            pass
        else:
            return native_helpers.wrap_var(copied) if native_helpers._is_unsafe(head[0]) else copied
    return native_helpers.ansible_eval_concat(node for node in itertools.chain(head, nodes))  # it needs a generator


def _literal(value: Any, depth: int) -> Any:
    kind = type(value)
    if kind in _SAME:
        return value
    if kind in _TEXT:
        return str.__str__(value)
    if kind is dict and depth:
        return {_literal(key, 0): _literal(item, depth - 1) for key, item in value.items()}
    if kind is list and depth:
        return [_literal(item, depth - 1) for item in value]
    raise _NoLiteral
