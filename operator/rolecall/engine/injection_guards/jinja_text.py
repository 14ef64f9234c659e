"""Finds Jinja blocks, quoted strings and calls in text, using regular expressions.

Pure functions. They take linear time, because the text may be hostile.
"""

import bisect
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

HEADER = "#jinja2:"  # a first line that sets custom delimiters
OPENER = re.compile(rf"\{{[{{%#]|{HEADER}")
_MARKERS = (HEADER, "{#")
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_STRING = re.compile(rf"\\.|({_QUOTED})", re.DOTALL)
_BLOCK = re.compile(rf"\{{[{{%](?:(?![}}%]\}})(?>{_QUOTED}|\\.|.))*+(?:[}}%]\}})?", re.DOTALL)
_CALL = re.compile(r"""((?<!\w)\w++|[)\]}'"])\s*+\(""")
_WORD = re.compile(r"\s*+(?:[!=<>]++[\d.]*+|[\w./:@+-]*+)\s*+")
_ONLY_VALUES = re.compile(r"(?:\de[+-]?\d|[\s\d\[\]{}(),:.+-]|''|true|false|none|null)*+", re.IGNORECASE)
_CALL_OR_SUBSCRIPT = re.compile(r"[\w)\]}'.]\s*+[(\[]")
_KEYWORDS = frozenset({"in", "not", "and", "or", "if", "else"})  # a parenthesis after these is not a call
_LAST_NAME = re.compile(r"(?<!\w)\w++$")
_PLACEHOLDER = re.compile(r"%[sd(]|\\|\{\d*\}")


def is_word(text: str) -> bool:
    """Whether this is a name, number, image or `>=`, or similar text that cannot close quotes or call anything."""
    return bool(_WORD.fullmatch(text))


def has_code_from(expression: str, pieces: Iterable[str]) -> bool:
    """Whether any of the inserted `pieces` acts as code in the expression.

    A piece does so if it closes the quotes around it, or if it is outside quotes and is more than a literal value.
    """
    spans = [found.span() for found in _STRING.finditer(expression) if found[1]]
    calls = [found for found in _CALL.finditer(expression) if found[1] not in _KEYWORDS]
    ends_of_callees, starts_of_arguments = {call.end(1) for call in calls}, {call.end() - 1 for call in calls}
    for piece in pieces:
        code = _without_string_contents(piece)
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
    """The names that are followed by a parenthesis, even inside quotes."""
    return set(_CALL.findall(code)) - _KEYWORDS


def called_words(expression: str, words: Iterable[str]) -> set[str]:
    """The functions that the expression calls and whose name is the end of one of these words."""
    names = {name for word in words for name in _LAST_NAME.findall(word.rstrip())}
    return names & called_in(_without_string_contents(expression))


class Origins:
    """Decides whether the Jinja in one template's result is trusted, from the template's literals and inputs."""

    def __init__(self) -> None:
        self.literals: set[str] = set()
        self._untrusted: set[str] = set()
        self._trusted_blocks: set[str] = set()
        self._untrusted_blocks: set[str] = set()
        self._calls: Counter[str] = Counter()
        self._builds_blocks = self._replaces = self._has_read_trusted = False

    def add_literals(self, texts: Iterable[str], replaces: bool, replaces_in_a_block: bool) -> None:
        self._replaces |= replaces
        self._builds_blocks |= replaces_in_a_block
        for text in {*texts} - self.literals:
            self.literals.add(text)
            self._trusted_blocks |= _blocks_and_markers(text)
            self._calls.update(_CALL.findall(text))
            blocks = _BLOCK.findall(text)
            self._builds_blocks |= any(not each.endswith(("}}", "%}")) or _PLACEHOLDER.search(each) for each in blocks)

    def add_value(self, text: str, trusted: bool) -> None:
        """Records a string with Jinja that the template has read."""
        if trusted:
            self._trusted_blocks |= _blocks_and_markers(text)
            self._builds_blocks |= not all(each.endswith(("}}", "%}")) for each in _BLOCK.findall(text))
            self._has_read_trusted = True
        elif text not in self._untrusted:
            self._untrusted.add(text)
            self._untrusted_blocks |= _blocks_and_markers(text)

    def is_trusted(self, text: str) -> bool:
        """Whether all Jinja in this result comes from the role, and none of it also occurs in an untrusted input.

        A template that contains part of a block, or replaces text in a block, builds new blocks on purpose. Its blocks
        are trusted if it read no untrusted Jinja and they make no call that is not in its literals.
        """
        if text in self.literals and text not in self._untrusted:
            return True
        unexplained = {
            each
            for each in _blocks_and_markers(text)
            if each not in self._trusted_blocks or each in self._untrusted_blocks
        }
        builds = self._builds_blocks or (self._replaces and self._has_read_trusted)
        if not builds or self._untrusted or not unexplained.isdisjoint(_MARKERS):
            return not unexplained
        return all(Counter(_CALL.findall(_without_string_contents(block))) <= self._calls for block in unexplained)


def strings_in(value: Any) -> Iterator[str]:
    """Every string in a value, at any depth, except dict keys."""
    if isinstance(value, str):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ():
        yield from strings_in(item)


def _blocks_and_markers(text: str) -> set[str]:
    return {*map(_normalize_spaces, _BLOCK.findall(text)), *(marker for marker in _MARKERS if marker in text)}


def _without_string_contents(code: str) -> str:
    return _STRING.sub(lambda found: "''" if found[1] else found[0], code)


def _normalize_spaces(block: str) -> str:
    """Makes a block compare equal after a filter such as `to_yaml` has wrapped its line."""
    return " ".join(block.split())
