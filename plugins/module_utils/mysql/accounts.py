"""Remembers, in an account's own attributes, which password it was given and until when the old one still works.

The attributes are replicated and cloned with the account, and change in the same statement as its password.
"""

from __future__ import annotations

import hashlib
import hmac
import json
from typing import Any

from .client import Session

_ACCOUNT = """
SELECT User_attributes->>'$.metadata.rolecall' AS notes, SHA2(authentication_string, 256) AS checksum
FROM mysql.user WHERE user = %s AND host = '%%'
"""


def revision(password: str, key: str) -> str:
    """Names a password. Without the key, which is the operator's own password, the name helps nobody to guess it."""
    return hmac.new(key.encode(), password.encode(errors="surrogateescape"), hashlib.sha256).hexdigest()[:16]


def password_state(session: Session, user: str) -> dict[str, Any] | None:
    """Returns None if USER@'%' does not exist. `sealed` is false if its password was changed since `seal`."""
    if not (found := session.row(_ACCOUNT, user)):
        return None
    notes = json.loads(found["notes"] or "{}")
    return {
        "revision": notes.get("revision"),
        "overlap_until": notes.get("overlapUntil"),
        "unfinished": "revision" in notes and "checksum" not in notes,
        "sealed": notes.get("checksum") == found["checksum"][:16],
    }


def is_due(state: dict[str, Any] | None, wanted: str, now: float) -> bool:
    """Whether the account is missing, has another password than the `wanted` revision, or an overlap has ended."""
    if not (state and state["sealed"] and state["revision"] == wanted):
        return True
    return bool(state["overlap_until"] and state["overlap_until"] <= now)


def attribute(**notes: object) -> str:
    """Returns the value for ATTRIBUTE that changes these notes. None removes one."""
    return json.dumps({"rolecall": notes})


def seal(session: Session, user: str, **notes: object) -> None:
    checksum = session.row(_ACCOUNT, user)["checksum"][:16]
    session.rows("ALTER USER %s@'%%' ATTRIBUTE %s", user, attribute(checksum=checksum, **notes))
