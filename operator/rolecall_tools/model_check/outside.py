"""What the check cannot know, such as a lookup, the time or the resource's annotations.

Reading such a value raises `Unknown`. A condition that reads one is split at and, or and not, so that only the part
that reads it becomes an outside condition, which may be true or false.
"""

import functools
from collections.abc import Container
from typing import Any, NoReturn

import jinja2

_LEXER = jinja2.Environment()
_TO_BOOLEAN = (["|", "bool"], ["is", "truthy"])


class Unknown(BaseException):
    """Not an Exception, so that a filter which catches those cannot hide it."""


def unknown(*_arguments: Any, **_options: Any) -> NoReturn:
    raise Unknown


class PartlyKnown(dict[str, Any]):
    """A mapping of which the check knows only some keys.

    If `possible` is given, a key that is not in it is undefined, and not unknown. So is a key in `absent`.
    """

    def __init__(self, known: dict[str, Any], possible: Container[str] | None = None, absent: Container[str] = ()):
        super().__init__(known)
        self._possible, self._absent = possible, absent

    def __contains__(self, key: object) -> bool:
        if super().__contains__(key):
            return True
        if key in self._absent or (self._possible is not None and key not in self._possible):
            return False
        raise Unknown

    def __getitem__(self, key: str) -> Any:
        if key not in self:
            raise KeyError(key)
        return super().__getitem__(key)

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401

    __iter__ = __len__ = __eq__ = __ne__ = __repr__ = __or__ = copy = keys = values = items = unknown


@functools.cache
def split(condition: str) -> tuple[str, tuple[str, ...]]:
    """Returns a condition's outermost operator and its operands, as text.

    The operator is `if` (test, then, else), `or`, `and`, `not`, `same` (for parentheses or `| bool`), or empty.
    """
    tokens = [(kind, text) for _, kind, text in _LEXER.lex(f"{{{{ {condition} }}}}")][1:-1]
    outer, depth = [], 0  # the positions of the tokens that are not within brackets
    for position, (kind, text) in enumerate(tokens):
        depth -= kind == "operator" and text in ")]}"
        if not depth and kind != "whitespace":
            outer.append(position)
        depth += kind == "operator" and text in "([{"
    words = [tokens[position][1] for position in outer]

    def between(after: int | None, before: int | None) -> str:
        """The text between two of `words`."""
        start, end = 0 if after is None else outer[after] + 1, None if before is None else outer[before]
        return "".join(text for _, text in tokens[start:end]).strip()

    if "," in words:
        return "", ()
    if "if" in words:
        if "else" not in words:
            return "", ()
        test, otherwise = words.index("if"), words.index("else")
        return "if", (between(test, otherwise), between(None, test), between(otherwise, None))
    for operator in ("or", "and"):
        if operator in words:
            return operator, (between(None, words.index(operator)), between(words.index(operator), None))
    if words[0] == "not":
        return "not", (between(0, None),)
    if words[:2] == ["(", ")"] and (len(words) == 2 or words[2:] in _TO_BOOLEAN):
        return "same", (between(0, 1),)
    if words[1:] in _TO_BOOLEAN:
        return "same", (between(None, 1),)
    return "", ()
