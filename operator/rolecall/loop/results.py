"""The result of one reconcile: the role ran, the resource was skipped, or the loop itself raised an error."""

from dataclasses import dataclass

from rolecall.config.watch import Watch
from rolecall.kube.annotations import PAUSED
from rolecall.kube.objects import Key
from rolecall.run.checks import LeftChecks
from rolecall.run.outcome import Outcome
from rolecall.status.conditions import Verdict


@dataclass(frozen=True)
class Ran:
    outcome: Outcome
    verdict: Verdict
    finalized: bool = False  # the finalizer was removed, so the resource is about to go
    period: float | None = None  # from the resource's own annotation
    has_hook_due: bool = False  # it has just become Stalled, and only another run can start the hook for that


@dataclass(frozen=True)
class Skipped:
    why: str


SKIPPED_GONE = Skipped("it is gone")
SKIPPED_PAUSED = Skipped(f"it has the annotation {PAUSED}")

Result = Ran | Skipped | Exception


@dataclass(frozen=True)
class Finished:
    """What the controller tells its listeners after each reconcile."""

    key: Key
    watch: Watch
    result: Result
    cause: str  # why it was queued, such as "an edit"
    waited: float  # seconds in the queue
    seconds: float
    has_timer: bool  # a timer is set for the next run


def has_failed(result: Result) -> bool:
    return isinstance(result, Exception) or (isinstance(result, Ran) and bool(result.outcome.failure))


def checks_of(result: Result) -> LeftChecks | None:
    """A failed run has none, since they would undo the backoff of its retries."""
    return result.outcome.checks if isinstance(result, Ran) and not (has_failed(result) or result.finalized) else None


def is_last(result: Result) -> bool:
    """Whether the resource is gone or no longer selected, so that all state about it can be dropped."""
    if isinstance(result, Ran):
        return result.finalized
    return isinstance(result, Skipped) and result is not SKIPPED_PAUSED
