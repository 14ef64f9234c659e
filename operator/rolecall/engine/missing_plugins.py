"""Recognises Ansible's error messages about a missing plugin. Every run imports this, so keep its imports few."""

import re
from typing import NamedTuple

_LINE_PREFIX = "Missing under no_log: "
_NAME = r"(?P<name>[A-Za-z_][\w.]{0,150})"
_PATTERNS = [
    (kind, re.compile(pattern.replace("NAME", _NAME)))
    for kind, pattern in (
        ("filter", "No filter named 'NAME'"),
        ("test", "No test named 'NAME'"),
        ("filter or test", 'Could not load "NAME"'),
        ("lookup", "The lookup plugin 'NAME' was not found"),
        ("lookup", r"lookup plugin \(NAME\) not found"),
        ("lookup", "Unexpected failure in finding the lookup named 'NAME'"),
        ("lookup", "'with_NAME' is not a valid attribute"),
        ("module", "couldn't resolve module/action 'NAME'"),
        ("module", "Cannot resolve 'NAME' to an action or module"),
        ("module", "The module NAME was not found in configured module paths"),
        ("role", "[Tt]he role 'NAME' was not found"),
    )
]


class Plugin(NamedTuple):
    kind: str
    name: str  # empty if it was computed, and so may be a secret


def in_message(message: str, at_start: bool = False) -> Plugin | None:
    for kind, pattern in _PATTERNS:
        if found := pattern.match(message) if at_start else pattern.search(message):
            return Plugin(kind, found["name"])
    return None


def is_full_name(name: str) -> bool:
    return bool(re.fullmatch(r"[a-z][a-z0-9_]*(\.[a-z][a-z0-9_]*){2,}", name))


def note(plugin: Plugin) -> str:
    """The line that a run prints after a failure that `no_log` hides. `in_note` parses it."""
    return f"{_LINE_PREFIX}{plugin.kind} '{plugin.name}'"


def in_note(line: str) -> Plugin | None:
    found = re.fullmatch(rf"{_LINE_PREFIX}([a-z ]+) '([\w.]*)'", line.strip()) if _LINE_PREFIX in line else None
    return Plugin(found[1], found[2]) if found else None
