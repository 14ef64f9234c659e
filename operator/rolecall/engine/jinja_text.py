"""Reads text as Jinja would, as far as the guards in for_2_18/ need. Pure, and linear in the length of the text."""

import bisect
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import jinja2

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


def is_made_of(text: str, written: Collection[str], read: Collection[str]) -> bool:
    """Whether all Jinja in a template's result is `written` in that template, or is in what it has `read`.

    If it has written only a part of a block, it puts blocks together. Then any counts that adds no call.
    """
    own = (*written, *read)
    if any(sign in text and not any(sign in each for each in own) for sign in (HEADER, "{#")):
        return False
    known = {_plain(block) for each in own for block in _BLOCK.findall(each)}
    others = [block for block in _BLOCK.findall(text) if _plain(block) not in known]
    parts = (block for each in written for block in _BLOCK.findall(each))
    if not any(not block.endswith(("}}", "%}")) or _PLACEHOLDER.search(block) for block in parts):
        return not others
    calls = Counter(name for each in written for name in _CALL.findall(each))
    return all(Counter(_CALL.findall(_blanked(block))) <= calls for block in others)


def strings_of(source: str, environment: jinja2.Environment, with_text: bool = False) -> set[str]:
    """Those in a template's blocks. `with_text` adds the text between the blocks."""
    try:
        nodes = list(environment.parse(source).find_all(jinja2.nodes.Literal))
    except jinja2.TemplateSyntaxError:  # it has set other delimiters
        return set()
    names = ("value", "data") if with_text else ("value",)
    return set(strings_in([getattr(node, name, None) for node in nodes for name in names]))


def strings_in(value: Any) -> Iterator[str]:
    """At any depth, but for keys."""
    if isinstance(value, str):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ():
        yield from strings_in(item)


def _blanked(code: str) -> str:
    return _STRING.sub(lambda found: "''" if found[1] else found[0], code)


def _plain(block: str) -> str:
    """The same after a filter such as `to_yaml` has broken the line."""
    return " ".join(block.split())
