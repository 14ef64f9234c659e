"""Keeps a resource's text from being evaluated on ansible-core 2.18, which evaluates all that is not marked unsafe.

A mark has a price: a condition such as `when: "'{{ mode }}' == 'fast'"` refuses marked text, and Operator SDK marks
nothing by default. So a plain word, which can be neither a template nor a call, is left as it is.
"""

import base64
import re
from collections.abc import Iterator
from typing import Any

_MARK = "__ansible_unsafe"
_TAKEN_FOR_A_MARK = (_MARK, "__ansible_vault")
_WORD = re.compile(r"[\w./:@+-]*")
_OPENS_A_TEMPLATE = r"\{([{%#]|\Z)"
_TEMPLATE_OR_CALL = re.compile(rf"""{_OPENS_A_TEMPLATE}|\(.*['"]|['"].*\(""", re.DOTALL)


def marked(value: Any, words_too: bool = False) -> Any:
    """For a JSON file of variables. A key cannot be marked, but a mark below it covers it."""
    if isinstance(value, dict):
        return {key: marked(item, words_too or not _is_plain_word(key)) for key, item in value.items()}
    if isinstance(value, list):
        return [marked(item, words_too) for item in value]
    if isinstance(value, str) and (words_too or not _is_plain_word(value)):
        return {_MARK: value}
    return value


def keys_beyond_marks(value: Any, path: str = "") -> Iterator[str]:
    """The paths of the keys that 2.18 could evaluate, or would misread, however the values are marked."""
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from keys_beyond_marks(item, f"{path}[{index}]")
    elif isinstance(value, dict):
        for key, item in value.items():
            inner = f"{path}.{key[:60]}".lstrip(".")
            if key in _TAKEN_FOR_A_MARK or (_TEMPLATE_OR_CALL.search(key) and not _holds_text(item)):
                yield inner
            elif inner != "metadata.managedFields":  # which repeats every key, with no values
                yield from keys_beyond_marks(item, inner)


def _holds_text(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(_holds_text, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str)


def _is_plain_word(text: str) -> bool:
    """Not if it is the Base64 of text or of a template, since roles decode such fields."""
    if not _WORD.fullmatch(text):
        return False
    try:
        decoded = base64.b64decode(text + "==").decode("latin-1")
    except ValueError:
        return True
    is_text = len(decoded) >= 6 and decoded.isascii() and decoded.strip().isprintable()
    return not (is_text or re.search(_OPENS_A_TEMPLATE, decoded))
