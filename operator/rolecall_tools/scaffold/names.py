"""How Kubernetes derives one name from another."""

import re


def plural_of(kind: str) -> str:
    word = kind.lower()
    if word == "endpoints":
        return word
    if re.search("[^aeiou]y$", word):
        return f"{word[:-1]}ies"
    return f"{word}es" if re.search("(s|x|z|ch|sh)$", word) else f"{word}s"
