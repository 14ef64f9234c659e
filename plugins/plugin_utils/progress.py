"""Words the steps that a run has taken, skipped or failed, for the status of any store."""

from __future__ import annotations

from collections.abc import Sequence

from ..module_utils.findings import LATER, STEP_SKIPPED, Finding
from ..module_utils.kube.pods import Object

MAX_ERRORS_SHOWN = 10


def join_errors(errors: Sequence[str]) -> str:
    hidden = len(errors) - MAX_ERRORS_SHOWN
    return " ".join(errors[:MAX_ERRORS_SHOWN]) + (f" And {hidden} more." if hidden > 0 else "")


def has_acted(steps: list[Object]) -> bool:
    """Whether a step has used up the view, so that other due steps are left to the next run.

    The steps that configure the servers have no reason, and do not count: the nodes are observed again after them.
    """
    return any(step["reason"] for step in steps)


def skipped(finding: Finding) -> Finding:
    """Return the finding for work that is due, and that no step has begun. One that needs a person is kept."""
    message = f"{finding.message} The runbook has skipped the step for that: check its conditions."
    return finding if finding.stalled else Finding(STEP_SKIPPED, message, requeue_after=LATER)


def with_retries(finding: Finding, steps: list[Object], failures: Sequence[str]) -> Finding:
    """Add the steps that a module has deferred, and the healing steps that have failed."""
    for step in (step for step in steps if "deferred" in step):
        retry = f"{step['message']} That is not possible yet, and will be retried ({step['deferred']})."
        reason = step["reason"] if finding.reason == "Healthy" else finding.reason
        finding = Finding(reason, f"{finding.message} {retry}", finding.stalled, "3s")
    if failures and not finding.stalled:
        # The run does not fail, because the growing backoff after a failed run would slow the other healing steps.
        message = f"{finding.message} These steps failed and will be retried: {'; '.join(failures)}"
        return Finding("HealingFailed", message, requeue_after="3s")
    return finding
