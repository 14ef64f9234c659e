"""Decides when a resource runs again if nothing changes meanwhile. Pure, apart from the jitter."""

import random
from typing import NamedTuple

from rolecall.loop import results
from rolecall.loop.results import Result
from rolecall.loop.workqueue import Priority

NOT_READY_PERIOD = 30.0  # the longest wait of a resource that is not ready, in case no watched object changes
_FIRST_BACKOFF, _LONGEST_BACKOFF = 1.0, 300.0
_SOONEST_AFTER_FAILURE = 5.0  # so that a role's short timer cannot undo the backoff


class Requeue(NamedTuple):
    delay: float  # in seconds
    priority: Priority
    cause: str


def retry(delay: float) -> Requeue:
    return Requeue(delay, Priority.RETRY, "a retry")


def backoff(failures: int) -> float:
    """Seconds until the retry that follows this many failures in a row."""
    delay = min(_FIRST_BACKOFF * 2.0 ** min(failures - 1, 20), _LONGEST_BACKOFF)
    return delay * random.uniform(0.8, 1.0)


def after(result: Result, failures: int, watch_period: float | None) -> Requeue | None:
    """The timer to set after a reconcile, if any. `failures` counts those in a row, this one included."""
    if isinstance(result, Exception):
        return retry(backoff(failures))
    if isinstance(result, results.Skipped) or result.finalized:
        return None
    if result.has_hook_due:
        return Requeue(_FIRST_BACKOFF, Priority.RETRY, "becoming Stalled")
    report, requested = result.outcome.report, result.outcome.report.requeue_after
    if result.outcome.failure:
        # What the role scheduled before it failed, such as the next backup, does not wait for a long backoff.
        delay = backoff(failures)
        return retry(delay if requested is None else min(delay, max(requested, _SOONEST_AFTER_FAILURE)))
    period = watch_period if result.period is None else result.period
    if not report.ready and not report.stalled:
        period = min(period or NOT_READY_PERIOD, NOT_READY_PERIOD)
    if requested is not None and (not report.ready or not period or requested <= period):
        return Requeue(requested, Priority.CHANGE, "the role's request")
    return Requeue(period * random.uniform(0.9, 1.0), Priority.PERIODIC, "the end of its period") if period else None
