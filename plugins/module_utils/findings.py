"""What a store's role says about itself in the Ready condition."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

# Pods wake the resource when they change. What the servers do among themselves does not, so it is polled.
AT_ONCE, SOON, LATER = "10ms", "1s", "15s"


class Finding(NamedTuple):
    reason: str
    message: str
    stalled: bool = False
    requeue_after: str | None = None


def name_list(names: Iterable[str], limit: int = 6) -> str:
    listed = list(names)
    return ", ".join(listed[:limit]) + (f" and {len(listed) - limit} more" if len(listed) > limit else "")
