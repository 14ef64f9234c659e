"""Words the steps and the restore of a run for the status, in the same way for both Redis kinds."""

from __future__ import annotations

from collections.abc import Sequence

from ...module_utils.findings import AT_ONCE, LATER, STEP_SKIPPED, Finding
from ...module_utils.kube.pods import Object

MAX_ERRORS_SHOWN = 10
NOT_RESTORED = "The data has not been restored yet."


def join_errors(errors: Sequence[str]) -> str:
    hidden = len(errors) - MAX_ERRORS_SHOWN
    return " ".join(errors[:MAX_ERRORS_SHOWN]) + (f" And {hidden} more." if hidden > 0 else "")


def has_acted(steps: list[Object]) -> bool:
    """Whether a step has used up the view, so that other due steps are left to the next run.

    The steps that configure the servers have no reason, and do not count: the nodes are observed again after them.
    """
    return any(step["reason"] for step in steps)


def is_configuring(redis: Object, steps: list[Object]) -> bool:
    """Whether this run has applied users or settings, and some that need no restart are still to be applied."""
    taken = {step["name"] for step in steps}
    return ("update_users" in taken and bool(redis["nodes_with_old_users"])) or (
        "apply_settings" in taken and any(node["online"] for node in redis["nodes_with_old_settings"])
    )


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
        # The run does not fail, because the growing backoff after a failed run would slow the healing of other shards.
        message = f"{finding.message} These steps failed and will be retried: {'; '.join(failures)}"
        return Finding("HealingFailed", message, requeue_after="3s")
    return finding


def restore_finding(redis: Object, inputs: Object) -> Finding | None:
    """Return the progress of a restore. Until the cluster is settled, what it still lacks is shown instead."""
    if any(step["name"] == "finish_restore" for step in inputs["steps"]):
        return Finding("Restoring", "Letting clients in.", requeue_after=AT_ONCE)
    if (job := inputs["restore_job"]) and job["phase"] == "Failed":
        if "replacing" in inputs["record"]:
            return Finding("Restoring", f"The restore is given up: {job['message']}", requeue_after=AT_ONCE)
        return Finding("RestoreFailed", f"spec.restoreFrom: {job['message']}", stalled=True)
    if job:
        refused, timer = bool(job.get("refused")), AT_ONCE if job["phase"] == "Succeeded" else job.get("requeue_after")
        return Finding("JobCannotRun" if refused else "Restoring", job["message"], refused, timer)
    if redis["restore"] != "none" and redis["settled"]:
        is_loading = redis["restore"] == "loading"
        return skipped(Finding("Restoring", NOT_RESTORED if is_loading else "The restore has not been ended yet."))
    return None


def restore_status(redis: Object, inputs: Object) -> Object:
    record, job = inputs["record"], inputs["restore_job"]
    if redis["restore"] in ("loaded", "abandoned") or (job and job["phase"] == "Succeeded"):
        return {"restore": record.get("restore")}
    if not job:
        return {}
    phase = "Failed" if job["phase"] == "Failed" else "Running"
    return {"restore": {"id": record.get("replacing", record)["id"], "phase": phase, "message": job["message"]}}
