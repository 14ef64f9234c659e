"""Phrases for messages."""

from __future__ import annotations


def counted(number: int, thing: str) -> str:
    """Such as "1 pod" or "5,461 slots"."""
    return f"{number:,} {thing}{'' if number == 1 else 's'}"
