"""What a server that did not start says in its log."""

from __future__ import annotations

import re


def refused_setting(log: str) -> str | None:
    """The line that the server refused, and its reason."""
    # Redis 8 keeps a name that it does not know for its modules, and gives up only after loading them.
    if unknown := re.search(r"Unresolved Configuration\(s\) Detected:\n.*>>> '(.*)'", log):
        return f"{unknown[1]} (no such setting)"
    if refused := re.search(r">>> '(.*)'\n(.*)", log):
        return f"{refused[1]} ({refused[2]})"
    if rule := re.search(r"Error loading ACL rule (.*)", log):
        return f"the ACL rule {rule[1]}"
    return None


def data_is_too_new(log: str) -> bool:
    return "Can't handle RDB format version" in log
