"""Reads text as Jinja would, as far as the guards in for_2_18/ need. Pure, and linear in the length of the text."""

import bisect
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import jinja2
from jinja2 import nodes

HEADER = "#jinja2:"  # sets other delimiters for what follows
OPENER = re.compile(rf"\{{[{{%#]|{HEADER}")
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
    """The texts that are `written` in a template, and those with Jinja that it has used: `read` or `marked` unsafe."""

    def __init__(self, written: Collection[str], read: Collection[str], marked: Collection[str]) -> None:
        own = (*written, *read)
        self._whole = {*written} - {*marked}
        self._blocks = _blocks_of(own) - _blocks_of(marked)
        self._other_signs = [sign for sign in (HEADER, "{#") if _any_has(marked, sign) or not _any_has(own, sign)]
        self._calls = Counter(name for each in written for name in _CALL.findall(each))
        has_parts = any(not each.endswith(("}}", "%}")) or _PLACEHOLDER.search(each) for each in _blocks_of(written))
        self._builds_blocks = has_parts and not marked

    def is_the_roles(self, text: str) -> bool:
        """Whether all Jinja in that template's result is written or read, and none is marked.

        If it has written only a part of a block, it puts blocks together. Then any counts that adds no call.
        """
        if text in self._whole:
            return True
        if any(sign in text for sign in self._other_signs):
            return False
        others = [block for block in _BLOCK.findall(text) if _plain(block) not in self._blocks]
        if not self._builds_blocks:
            return not others
        return all(Counter(_CALL.findall(_blanked(block))) <= self._calls for block in others)


def depths_of(source: str, environment: jinja2.Environment) -> dict[str, int]:
    """For each name in a template, the fewest keys that follow it: 1 for `db` in `db.kind ~ db['tls'].mode`."""
    try:
        tree = environment.parse(source)
    except jinja2.TemplateSyntaxError:
        return {}
    depths: dict[str, int] = {}
    waiting: list[tuple[nodes.Node, int]] = [(tree, 0)]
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


def strings_of(source: str, environment: jinja2.Environment, with_text: bool = False) -> set[str]:
    """Those in a template's blocks. `with_text` adds the text between the blocks."""
    try:
        literals = list(environment.parse(source).find_all(nodes.Literal))
    except jinja2.TemplateSyntaxError:  # it has set other delimiters
        return set()
    names = ("value", "data") if with_text else ("value",)
    return set(strings_in([getattr(node, name, None) for node in literals for name in names]))


def strings_in(value: Any) -> Iterator[str]:
    """At any depth, but for keys."""
    if isinstance(value, str):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ():
        yield from strings_in(item)


def _blocks_of(texts: Iterable[str]) -> set[str]:
    return {_plain(block) for text in texts for block in _BLOCK.findall(text)}


def _any_has(texts: Iterable[str], sign: str) -> bool:
    return any(sign in text for text in texts)


def _blanked(code: str) -> str:
    return _STRING.sub(lambda found: "''" if found[1] else found[0], code)


def _plain(block: str) -> str:
    """The same after a filter such as `to_yaml` has broken the line."""
    return " ".join(block.split())
