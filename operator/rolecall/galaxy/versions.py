"""Versions, and ranges of them, as ansible-galaxy writes them."""

import functools

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version


def parse(text: object) -> Version | None:
    try:
        return Version(str(text))
    except InvalidVersion:
        return None


@functools.lru_cache(256)
def allowed(text: str) -> SpecifierSet | None:
    """Parses a version range. Returns None for anything else, such as a branch name."""
    parts = [part for part in map(str.strip, text.split(",")) if part not in ("", "*")]
    try:
        return SpecifierSet(",".join(part if part[0] in "<>!~" else f"=={part.lstrip('=')}" for part in parts), True)
    except InvalidSpecifier:
        return None


def all_below(wanted: SpecifierSet, limit: Version) -> bool:
    return any(
        bound < limit or (operator == "<" and bound == limit) for operator, bound in _bounds(wanted, "==", "<=", "<")
    )


def all_above(wanted: SpecifierSet, limit: Version) -> bool:
    return any(
        bound > limit or (operator == ">" and bound == limit)
        for operator, bound in _bounds(wanted, "==", "~=", ">=", ">")
    )


def _bounds(wanted: SpecifierSet, *operators: str) -> list[tuple[str, Version]]:
    return [(each.operator, bound) for each in wanted if each.operator in operators and (bound := parse(each.version))]
