"""Passwords from Secrets that people have made."""

from __future__ import annotations

import string


def as_typed(password: str) -> str:
    """Without the line ending, the spaces and the byte order mark that `echo` or an editor put around it."""
    return password.strip(string.whitespace + "\ufeff")
