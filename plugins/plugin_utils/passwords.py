"""Cleans up passwords from Secrets that users have created."""

from __future__ import annotations

import string


def as_typed(password: str) -> str:
    """The password without the newline, spaces or byte order mark that `echo` or an editor may put around it."""
    return password.strip(string.whitespace + "\ufeff")
