"""Tells from Ansible's message that a plugin is missing, and which. Every run imports this, so it is kept light."""

import re
from typing import NamedTuple

_NOTE = "Missing under no_log: "
_NAME = r"(?P<name>[A-Za-z_][\w.]{0,150})"
_WORDINGS = [
    (kind, re.compile(wording.replace("NAME", _NAME)))
    for kind, wording in (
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
    for kind, wording in _WORDINGS:
        if found := wording.match(message) if at_start else wording.search(message):
            return Plugin(kind, found["name"])
    return None


def is_full_name(name: str) -> bool:
    return bool(re.fullmatch(r"[a-z][a-z0-9_]*(\.[a-z][a-z0-9_]*){2,}", name))


def note(plugin: Plugin) -> str:
    """The line that a run prints after a failure whose message is hidden."""
    return f"{_NOTE}{plugin.kind} '{plugin.name}'"


def in_note(line: str) -> Plugin | None:
    found = re.fullmatch(rf"{_NOTE}([a-z ]+) '([\w.]*)'", line.strip()) if _NOTE in line else None
    return Plugin(found[1], found[2]) if found else None
