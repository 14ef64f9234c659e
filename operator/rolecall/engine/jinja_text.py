"""Reads text as Jinja would, as far as the guards in for_2_18/ need. Pure, and linear in the length of the text."""

import bisect
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

HEADER = "#jinja2:"  # sets other delimiters for what follows
OPENER = re.compile(rf"\{{[{{%#]|{HEADER}")
_SIGNS = (HEADER, "{#")
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_STRING = re.compile(rf"\\.|({_QUOTED})", re.DOTALL)
_BLOCK = re.compile(rf"\{{[{{%](?:(?![}}%]\}})(?>{_QUOTED}|\\.|.))*+(?:[}}%]\}})?", re.DOTALL)
_CALL = re.compile(r"""((?<!\w)\w++|[)\]}'"])\s*+\(""")
_WORD = re.compile(r"\s*+(?:[!=<>]++[\d.]*+|[\w./:@+-]*+)\s*+")
_ONLY_VALUES = re.compile(r"(?:\de[+-]?\d|[\s\d\[\]{}(),:.+-]|''|true|false|none|null)*+", re.IGNORECASE)
_CALL_OR_SUBSCRIPT = re.compile(r"[\w)\]}'.]\s*+[(\[]")
_KEYWORDS = frozenset({"in", "not", "and", "or", "if", "else"})  # after which a parenthesis is no call
_LAST_NAME = re.compile(r"(?<!\w)\w++$")
_PLACEHOLDER = re.compile(r"%[sd(]|\\|\{\d*\}")


def is_word(text: str) -> bool:
    """Such as a name, a number, an image or `>=`, which can neither end quotes nor call anything."""
    return bool(_WORD.fullmatch(text))


def has_code_from(expression: str, pieces: Iterable[str]) -> bool:
    """Whether one of the pieces ends the quotes that it is in, or stands outside any and is more than a value."""
    spans = [found.span() for found in _STRING.finditer(expression) if found[1]]
    calls = [found for found in _CALL.finditer(expression) if found[1] not in _KEYWORDS]
    ends_of_callees, starts_of_arguments = {call.end(1) for call in calls}, {call.end() - 1 for call in calls}
    for piece in pieces:
        code = _blanked(piece)
        is_value = _ONLY_VALUES.fullmatch(code) and not _CALL_OR_SUBSCRIPT.search(code)
        first, end = len(piece) - len(piece.lstrip()), len(piece.rstrip())
        start = -1
        while (start := expression.find(piece, start + 1)) >= 0:
            before = bisect.bisect_left(spans, (start,))
            quotes_end = spans[before - 1][1] if before else 0
            if start < quotes_end:
                if start + len(piece) >= quotes_end:
                    return True
            elif not is_value or start + first in starts_of_arguments or start + end in ends_of_callees:
                return True
    return False


def called_in(code: str) -> set[str]:
    """The names that a parenthesis follows, in quotes too."""
    return set(_CALL.findall(code)) - _KEYWORDS


def called_words(expression: str, words: Iterable[str]) -> set[str]:
    """The last name of each of these words, if the expression calls that name."""
    names = {name for word in words for name in _LAST_NAME.findall(word.rstrip())}
    return names & called_in(_blanked(expression))


class Origins:
    """The texts that are written in a template, and those with Jinja that it has used."""

    def __init__(self) -> None:
        self.written: set[str] = set()
        self._foreign: set[str] = set()
        self._own_blocks: set[str] = set()
        self._foreign_blocks: set[str] = set()
        self._calls: Counter[str] = Counter()
        self._has_parts = self._replaces = self._has_read_own = False

    def add_written(self, texts: Iterable[str], replaces: bool, replaces_in_a_block: bool) -> None:
        self._replaces |= replaces
        self._has_parts |= replaces_in_a_block
        for text in {*texts} - self.written:
            self.written.add(text)
            self._own_blocks |= _blocks_and_signs(text)
            self._calls.update(_CALL.findall(text))
            blocks = _BLOCK.findall(text)
            self._has_parts |= any(not each.endswith(("}}", "%}")) or _PLACEHOLDER.search(each) for each in blocks)

    def add_used(self, text: str, is_own: bool) -> None:
        if is_own:
            self._own_blocks |= _blocks_and_signs(text)
            self._has_parts |= not all(each.endswith(("}}", "%}")) for each in _BLOCK.findall(text))
            self._has_read_own = True
        elif text not in self._foreign:
            self._foreign.add(text)
            self._foreign_blocks |= _blocks_and_signs(text)

    def is_the_roles(self, text: str) -> bool:
        """Whether all Jinja in that template's result is the role's own, and not also in other text that it has used.

        If it has only a part of a block, or replaces text in one, it builds blocks. Then any counts that adds no call.
        """
        if text in self.written and text not in self._foreign:
            return True
        others = {
            each for each in _blocks_and_signs(text) if each not in self._own_blocks or each in self._foreign_blocks
        }
        builds = self._has_parts or (self._replaces and self._has_read_own)
        if not builds or self._foreign or not others.isdisjoint(_SIGNS):
            return not others
        return all(Counter(_CALL.findall(_blanked(block))) <= self._calls for block in others)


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
