"""Reads JSON of any depth. The API server stores 10,000 levels, and Python's parser gives up long before that."""

import json
import re
from typing import Any

_KEPT = 200  # far beyond what a resource may have, so that it is still refused for its depth
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[][{}]')


def loads(text: str | bytes) -> Any:
    """Parses JSON, and replaces what is nested too deeply by null, so that one resource cannot break a whole list."""
    try:
        return json.loads(text)
    except RecursionError:
        return json.loads(_cut(text.decode() if isinstance(text, bytes) else text))


def mapping(body: bytes) -> dict[str, Any] | None:
    """The JSON object in `body`. None for anything else, such as a JSON patch, which is a list."""
    try:
        document = loads(body)
    except ValueError:
        return None
    return document if isinstance(document, dict) else None


def _cut(text: str) -> str:
    pieces, start, depth = [], 0, 0
    for token in _TOKEN.finditer(text):
        if token[0] in "[{":
            depth += 1
            if depth == _KEPT:
                pieces += [text[start : token.start()], "null"]
        elif token[0] in "]}":
            if depth == _KEPT:
                start = token.end()
            depth -= 1
    return "".join([*pieces, text[start:]])
