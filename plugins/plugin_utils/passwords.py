"""Cleans up and hashes passwords from Secrets that users have created."""

from __future__ import annotations

import hashlib
import string


def as_typed(password: str) -> str:
    """The password without the newline, spaces or byte order mark that `echo` or an editor may put around it."""
    return password.strip(string.whitespace + "\ufeff")


def digest(text: str) -> str:
    """The SHA-256 of a text, which is how Redis's ACL file holds a password."""
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()
