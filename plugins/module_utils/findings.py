"""The reason and message that a role reports in the Ready condition, and helpers for writing them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

# Values for requeue_after. A change of a pod triggers a run, but a change inside the servers has to be polled for.
AT_ONCE, SOON, LATER = "10ms", "1s", "15s"

STEP_SKIPPED = "StepSkipped"  # the reason when a change is due, and no step of the runbook has made it


class Finding(NamedTuple):
    reason: str
    message: str
    stalled: bool = False
    requeue_after: str | None = None


def name_list(names: Iterable[str], limit: int = 6) -> str:
    """Joins names for a message, and shortens a long list with "and N more"."""
    listed = list(names)
    return ", ".join(listed[:limit]) + (f" and {len(listed) - limit} more" if len(listed) > limit else "")
