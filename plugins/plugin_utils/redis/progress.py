"""Words the configuring steps and the restore of a run for the status, in the same way for both Redis kinds."""

from __future__ import annotations

from ...module_utils.findings import AT_ONCE, Finding
from ...module_utils.kube.pods import Object
from ..progress import skipped

NOT_RESTORED = "The data has not been restored yet."


def is_configuring(redis: Object, steps: list[Object]) -> bool:
    """Whether this run has applied users or settings, and some that need no restart are still to be applied."""
    taken = {step["name"] for step in steps}
    return ("update_users" in taken and bool(redis["nodes_with_old_users"])) or (
        "apply_settings" in taken and any(node["online"] for node in redis["nodes_with_old_settings"])
    )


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
