"""Operator SDK's renaming of spec keys, quirks included: roles are written against its exact results."""

import functools
import re
import string
from collections.abc import Collection
from typing import Any

_ACRONYMS = ("HTTP", "URL", "IP")
_LOWER = frozenset(string.ascii_lowercase)
_UPPER = frozenset(string.ascii_uppercase)


def rename_keys(value: Any, kept: Collection[str] = (), path: str = "spec") -> Any:
    """`kept` has the paths, such as spec.podLabels, of the fields inside which nothing is renamed."""
    if isinstance(value, dict) and path not in kept:
        return {convert(key): rename_keys(item, kept, f"{path}.{key}") for key, item in value.items()}
    if isinstance(value, list):
        return [rename_keys(item, kept, path) for item in value]
    return value


@functools.lru_cache(maxsize=4096)
def convert(key: str) -> str:
    text = re.sub(r"([a-zA-Z])([0-9]+)([a-zA-Z][0-9]+)", r"\1 \2 \3", key).strip(" ")
    if not text:
        return key
    starts_with_capital = text[0] in _UPPER
    for acronym in _ACRONYMS:
        text = _set_apart(text, acronym)
    words = [word.lower() for word in _words(text)]
    prefix = "_" if starts_with_capital and words[0].upper() not in _ACRONYMS else ""
    return prefix + "_".join(words)


def _set_apart(text: str, acronym: str) -> str:
    before, found, after = text.partition(acronym)
    if not found:
        return text
    if after.startswith("s"):
        found, after = found + "S", after[1:]
    left = "" if after and not before else "_"
    return before + left + found + (after and "_" + after)


def _words(text: str) -> list[str]:
    words = [""]
    for char, following in zip(text, text[1:] + " ", strict=True):
        if char in " _-":
            words.append("")
        elif words[-1] and char in _UPPER and following in _LOWER:
            words.append(char)
        elif words[-1] and char in _LOWER and following in _UPPER:
            words[-1] += char
            words.append("")
        else:
            words[-1] += char
    return words
