"""Reads text as Jinja would, as far as the guards in for_2_18/ need. Pure, and linear in the length of the text."""

import bisect
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import jinja2
from jinja2 import nodes

HEADER = "#jinja2:"  # sets other delimiters for what follows
OPENER = re.compile(rf"\{{[{{%#]|{HEADER}")
_SIGNS = (HEADER, "{#")
_REPLACING = {"replace", "regex_replace"}
_SEARCHING = _REPLACING | {"split", "regex_search", "regex_findall", "startswith", "endswith", "find", "count"}
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_STRING = re.compile(rf"\\.|({_QUOTED})", re.DOTALL)
_BLOCK = re.compile(rf"\{{[{{%](?:(?![}}%]\}})(?>{_QUOTED}|\\.|.))*+(?:[}}%]\}})?", re.DOTALL)
_CALL = re.compile(r"(?<!\w)(\w++|[)\]'])\s*+\(")
_WORD = re.compile(r"\s*+[\w./:@+-]*+\s*+")
_ONLY_VALUES = re.compile(r"(?:[\s\d\[\]{}(),:.+-]|''|true|false|none|null)*+", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"%[sd(]|\\|\{\d*\}")


def is_word(text: str) -> bool:
    """Such as a name, a number or an image, which can neither end quotes nor call anything."""
    return bool(_WORD.fullmatch(text))


def has_code_from(expression: str, pieces: Iterable[str]) -> bool:
    """Whether one of the pieces ends the quotes that it is in, or stands outside any and is more than a value."""
    spans = [found.span() for found in _STRING.finditer(expression) if found[1]]
    for piece in pieces:
        is_value = _ONLY_VALUES.fullmatch(_blanked(piece))
        start = -1
        while (start := expression.find(piece, start + 1)) >= 0:
            before = bisect.bisect_left(spans, (start,))
            quotes_end = spans[before - 1][1] if before else 0
            if start + len(piece) >= quotes_end if start < quotes_end else not is_value:
                return True
    return False


class Origins:
    """The texts that are written in a template, and those with Jinja that it has used."""

    def __init__(self) -> None:
        self.written: set[str] = set()
        self._foreign: set[str] = set()
        self._own_blocks: set[str] = set()
        self._foreign_blocks: set[str] = set()
        self._calls: Counter[str] = Counter()
        self._has_parts = False

    def add_written(self, texts: Iterable[str]) -> None:
        for text in {*texts} - self.written:
            self.written.add(text)
            self._own_blocks |= _blocks_and_signs(text)
            self._calls.update(_CALL.findall(text))
            blocks = _BLOCK.findall(text)
            self._has_parts |= any(not each.endswith(("}}", "%}")) or _PLACEHOLDER.search(each) for each in blocks)

    def add_used(self, text: str, is_own: bool) -> None:
        if is_own:
            self._own_blocks |= _blocks_and_signs(text)
        elif text not in self._foreign:
            self._foreign.add(text)
            self._foreign_blocks |= _blocks_and_signs(text)

    def is_the_roles(self, text: str) -> bool:
        """Whether all Jinja in that template's result is the role's own, and not also in other text that it has used.

        If it has written only a part of a block, it puts blocks together. Then any counts that adds no call.
        """
        if text in self.written and text not in self._foreign:
            return True
        others = {
            each for each in _blocks_and_signs(text) if each not in self._own_blocks or each in self._foreign_blocks
        }
        if not self._has_parts or self._foreign or not others.isdisjoint(_SIGNS):
            return not others
        return all(Counter(_CALL.findall(_blanked(block))) <= self._calls for block in others)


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


def texts_of(source: str, environment: jinja2.Environment) -> set[str]:
    """All that is written in a template and may get into its result, and so nothing that it only searches for."""
    texts: set[str] = set()
    # Ansible doubles the backslashes in a task's strings, and not those in a file's.
    waiting: list[nodes.Node] = [_parsed(each, environment) for each in {source, source.replace("\\", "\\\\")}]
    while waiting:
        node = waiting.pop()
        texts.update(strings_in([getattr(node, "value", None), getattr(node, "data", None)]))
        name, subject, arguments = _application(node)
        if name in _REPLACING and isinstance(subject, nodes.Const) and _BLOCK.search(str(subject.value)):
            texts.add("{{")  # it changes a block, as if it put one together
        patterns: list[nodes.Node] = [*arguments[:1]] if name in _SEARCHING else []
        is_comparison = isinstance(node, nodes.Compare | nodes.Operand | nodes.Test)
        for child in node.iter_child_nodes():
            if not (isinstance(child, nodes.Const) and (is_comparison or any(child is each for each in patterns))):
                waiting.append(child)
    return texts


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


def strings_in(value: Any) -> Iterator[str]:
    """At any depth, but for keys."""
    if isinstance(value, str):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ():
        yield from strings_in(item)


def _blocks_and_signs(text: str) -> set[str]:
    return {*map(_plain, _BLOCK.findall(text)), *(sign for sign in _SIGNS if sign in text)}


def _blanked(code: str) -> str:
    return _STRING.sub(lambda found: "''" if found[1] else found[0], code)


def _plain(block: str) -> str:
    """The same after a filter such as `to_yaml` has broken the line."""
    return " ".join(block.split())
