"""Derives the plural resource name of a kind, as Kubernetes does."""

import re


def plural_of(kind: str) -> str:
    word = kind.lower()
    if word == "endpoints":
        return word
    if re.search("[^aeiou]y$", word):
        return f"{word[:-1]}ies"
    return f"{word}es" if re.search("(s|x|z|ch|sh)$", word) else f"{word}s"
