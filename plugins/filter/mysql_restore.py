"""The facts about the restores of a MySQLCluster.

A restore fills a seed: a new PVC, labelled component=restoring, that becomes the first instance's. Writing the new
record onto the seed commits the restore. Until then the cluster is not touched, and from then on the switch goes ahead.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated, Any, TypedDict

from ..module_utils.findings import SOON, Finding, name_list
from ..module_utils.kube import pods
from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..plugin_utils import records, restores
from ..plugin_utils.quantities import quantity
from .restore_requests import RESTORE_FROM, request_of, restore_entered, restore_requests
from .store_record import updated_record

_COMPONENT = "app.kubernetes.io/component"
_RESTORE = "rolecall.dev/restore"


class RestoreView(TypedDict):
    """The facts about the restores of a MySQLCluster."""

    request: Annotated[
        dict[str, Any] | None,
        "The MySQLRestore to carry out, or spec.restoreFrom of a new cluster, with its `id`, `spec`, the name of its "
        "`job`, and whether it is `in_place`. Null if there is none.",
    ]
    awaited: Annotated[bool, "There is a request and no instance, so no server may start before the data is restored."]
    seed: Annotated[dict[str, Any] | None, "The `name` and `uid` of the PVC that the request is loaded onto."]
    stale_seeds: Annotated[list[dict[str, str]], "The `pvc` and `job` of each seed that no request needs."]
    unrecorded: Annotated[
        dict[str, Any], "The entries that the record lacks, for restores that were rejected or have ended."
    ]
    was_cancelled: Annotated[bool, "Status still shows a restore that was deleted, overtaken or removed from the spec."]
    needs_cleanup: Annotated[bool, "One of the three facts above is not empty or false."]
    growing: Annotated[bool, "The restored data is in place, and the restore ends once the cluster is healthy."]


def mysql_filled_seeds(pvcs: list[Object]) -> list[Object]:
    """Returns a list with the seed of a committed restore, or []. Its record replaces that of the other PVCs.

    Args:
        pvcs: All PVCs of the cluster.
    """
    return [pvc for pvc in _seeds(pvcs) if records.any_record(pvc)][:1]


def mysql_restore_view(record: Object, cr: Object, found: Object, now: float) -> RestoreView:
    """Returns the facts about restores that the runbook tests, as the variable `mysql_restore`.

    Args:
        cr: The cluster, with the size that its volumes have grown to.
        found: The MySQLRestores of the namespace as `restores`, and the cluster's `statefulsets` and all its `pvcs`.
    """
    record, name = plain(record), cr["metadata"]["name"]
    requests = restore_requests(record, cr, found["restores"])
    in_use = [pvc for pvc in found["pvcs"] if pvc["metadata"]["labels"][_COMPONENT] == "server"]
    has_instances = bool(found["statefulsets"]) or any(map(pods.not_terminating, in_use))
    request = None
    if requests["wanted"] and (record.get("formed") or "adopted" in record):
        request = request_of(requests["wanted"], f"{name}-mysql", now) | {"in_place": True}
    elif "restoreFrom" in cr["spec"] and not (record.get("formed") or has_instances):
        spec = plain(cr["spec"]["restoreFrom"])
        request = {"id": RESTORE_FROM, "spec": spec, "job": _job(name, RESTORE_FROM), "in_place": False}
    size, seeds = quantity(cr["spec"]["storage"]["size"]), _seeds(found["pvcs"])
    fitting = [
        pvc
        for pvc in seeds
        if request and pvc["metadata"]["labels"].get(_RESTORE) == request["id"]
        if quantity(pvc["spec"]["resources"]["requests"]["storage"]) >= size
    ][:1]
    stale = [
        {"pvc": pvc["metadata"]["name"], "job": _job(name, pvc["metadata"]["labels"].get(_RESTORE, ""))}
        for pvc in seeds
        if pvc not in fitting and not records.any_record(pvc)
    ]
    unrecorded = {
        key: each for key, each in (requests["restores"] or {}).items() if key not in record.get("restores", {})
    }
    shown = cr.get("status", {}).get("restore", {})
    is_withdrawn = (shown.get("id"), shown.get("phase")) == (RESTORE_FROM, "Failed")
    was_cancelled = not request and (shown.get("phase") == "Running" or is_withdrawn)
    return {
        "request": request,
        "awaited": bool(request) and not has_instances,
        "seed": {key: fitting[0]["metadata"][key] for key in ("name", "uid")} if fitting else None,
        "stale_seeds": stale,
        "unrecorded": unrecorded,
        "was_cancelled": was_cancelled,
        "needs_cleanup": bool(stale or unrecorded or was_cancelled),
        "growing": record.get("restore", {}).get("phase") == "Growing",
    }


def mysql_restore_state(request: Object, facts: Object) -> Object:
    """Returns whether a restore can be committed, must wait, or has failed.

    Args:
        request: The fact `request` of `mysql_restore_view`.
        facts: Whether the cluster `is_down`, what `backup_source` has `found`, the state of the `job`, the
            MySQLBackups of the namespace as `backups`, and as `other_source` the field of the cluster's spec that asks
            for other data, or null.

    Returns:
        The state, in the form of a Job's.
        phase: Succeeded once the restore can be committed, Failed, or a phase of waiting.
        message: What the restore is waiting for, or why it has failed.
        requeue_after: Present if no watched object shows when the wait is over.
        refused: Present if Kubernetes refuses the Job or its PVC.
    """
    found, job = plain(facts["found"]), plain(facts["job"])
    if not (facts["is_down"] or request["spec"].get("force")):
        advice = "To replace its data anyway, set spec.force in a new MySQLRestore."
        name = request["spec"]["cluster"]
        return {"phase": "Failed", "message": f"{name} is not known to be down, so nothing was restored. {advice}"}
    if not found["source"]:
        waits = {"phase": "Waiting", "requeue_after": "5s"} if found["absent"] and request.get("is_new") else {}
        return {"phase": found["phase"], "message": found["message"]} | waits
    if job["phase"] != "Succeeded":
        return dict(job)
    if job["pod_runs"]:
        return {"phase": "Running", "message": "The data is loaded. Waiting for the Job's pod to end."}
    if field := facts["other_source"]:
        return {"phase": "Running", "message": f"The data is loaded. To go on, remove spec.{field} from the cluster."}
    if not facts["is_down"] and (names := name_list(restores.earlier_backups(request, facts["backups"]))):
        message = f"The data is loaded. Waiting for MySQLBackup {names}, of the current data. To go on, delete it."
        return {"phase": "Running", "message": message}
    return {"phase": "Succeeded", "message": "Switching to the restored data."}


def mysql_restore_finding(record: Object, state: Object | None) -> Object | None:
    """Returns what the cluster's Ready condition says about a restore, or null if none is in progress.

    Args:
        state: The result of `mysql_restore_state`, if this run has worked on a restore.

    Returns:
        The `reason`, `message`, `stalled` and `requeue_after`, and whether the restored data `is_in_place`.
    """
    if state and state["phase"] != "Failed":
        reason = "JobCannotRun" if "refused" in state else "Restoring"
        finding = Finding(reason, state["message"], "refused" in state, state.get("requeue_after"))
        return finding._asdict() | {"is_in_place": False}
    if record.get("restore", {}).get("phase") == "Growing":
        return Finding("Restoring", "The data is restored.", requeue_after=SOON)._asdict() | {"is_in_place": True}
    return None


def mysql_restored_record(record: Object, restore: Object, result: Object, version: str, now: float) -> Object:
    """Returns the record of the restored cluster.

    Args:
        restore: The result of `mysql_restore_view`.
        result: The result of the restore's Job.
        version: The version of MySQL that has loaded the data.
    """
    request, result = plain(restore["request"]), plain(result)
    state = {
        "id": request["id"],
        "phase": "Growing",
        "message": f"The data is restored. {result['note']}".strip(),
        "location": result["location"],
        "keys": result["keys"],
        "keepOldVolumes": request["spec"].get("keepOldVolumes", False),
    } | ({"uid": request["uid"]} if request["in_place"] else {})
    changes = {
        "formed": True,
        "dataVersion": version,
        **dict.fromkeys(("release", "upgrade", "importing", "dataSettings")),
        "line": f"{record['id']}-{request['id'][:8]}",
        "ancestors": result["ancestors"] or None,
        "primary": {"pod": restore["seed"]["name"].removeprefix("data-")},
    }
    if not request["in_place"]:
        changes["origin"] = {"asked": records.source_name(request["spec"]), "location": result["location"]}
    return updated_record(record, restore_entered(record, state, now) | changes)


def mysql_connecting_jobs(jobs: list[Object], name: str) -> list[str]:
    """Returns the names of the backup Jobs that have not ended. They would describe restored data as the old data.

    Args:
        jobs: The Jobs with the cluster's labels.
        name: The name of the cluster.
    """
    return [job["metadata"]["name"] for job in jobs if restores.may_connect(job, f"{name}-mysql-system")]


def _seeds(pvcs: list[Object]) -> list[Object]:
    return [pvc for pvc in filter(pods.not_terminating, pvcs) if pvc["metadata"]["labels"][_COMPONENT] == "restoring"]


def _job(cluster: str, restore_id: str) -> str:
    return f"{cluster}-mysql-restore-{restore_id[:8]}"


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        functions = (
            mysql_connecting_jobs,
            mysql_filled_seeds,
            mysql_restore_finding,
            mysql_restore_state,
            mysql_restore_view,
            mysql_restored_record,
        )
        return {function.__name__: function for function in functions}
