"""The facts about the RedisRestores of a RedisCluster or a Redis. redis_restore_record.py explains `replacing`."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Annotated, Any, TypedDict

from ..module_utils.findings import name_list
from ..module_utils.kube import pods
from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..plugin_utils import records
from ..plugin_utils.redis.volume_sets import COMPONENT, RESTORE, is_in_use, is_replaced_by, set_of, set_of_statefulset
from ..plugin_utils.restores import earlier_backups, may_connect
from .jobs import job_state
from .restore_requests import request_of, restore_id, restore_requests
from .store_record import ARRIVAL_SECONDS


class RestoreView(TypedDict):
    """The facts about the RedisRestores of a store."""

    request: Annotated[
        dict[str, Any] | None,
        "The RedisRestore to verify and begin, with its `id`, `uid`, `spec` and the name of its `job`. Null if there "
        "is none, or while the store is not formed or is being loaded.",
    ]
    unrecorded: Annotated[
        dict[str, Any], "The entries that the record lacks, for restores that were rejected or have ended."
    ]
    stale_jobs: Annotated[list[str], "The Jobs that verify a backup for a restore which no longer needs them."]
    was_cancelled: Annotated[bool, "Status shows a restore as Running that was deleted or overtaken before it began."]
    needs_cleanup: Annotated[bool, "One of the three facts above is not empty or false."]
    failure: Annotated[str | None, "Why the restore in progress must be given up now. Otherwise null."]
    must_switch: Annotated[
        bool, "The restore in progress is given up, or StatefulSets, pods or Jobs of the old PVCs are left."
    ]
    growing: Annotated[bool, "All keys are copied, and the restore ends once the store is healthy."]
    timers: Annotated[list[float], "The seconds after which these facts may change by themselves."]


def redis_restore_has_jobs(record: Object, cr: Object, restores: list[Object]) -> bool:
    """Whether a restore may have a Job. Otherwise the run reads no Job, so that backups trigger no runs.

    Args:
        restores: The RedisRestores of the namespace.
    """
    was_running = cr.get("status", {}).get("restore", {}).get("phase") == "Running"
    return bool("replacing" in record or was_running or restore_requests(record, cr, restores)["wanted"])


def redis_restore_view(record: Object, cr: Object, found: Object, now: float) -> RestoreView:
    """Returns the facts about RedisRestores that the runbooks test, as the variable `redis_restore`.

    Args:
        found: The `restores` of the namespace, and the store's `statefulsets`, `pods`, all its `pvcs`, and its backup
            and restore `jobs` with their `job_pods`.
    """
    record, replacing = plain(record), plain(record.get("replacing"))
    # While a restore is in progress, later ones wait.
    requests = restore_requests(record, cr, [] if replacing else found["restores"])
    wanted = requests["wanted"] if record.get("formed") and "loading" not in record else None
    request = wanted and request_of(wanted, cr["metadata"]["name"], now)
    unrecorded = {
        key: each for key, each in (requests["restores"] or {}).items() if key not in record.get("restores", {})
    }
    stale = [name for name in _names(list(filter(_verifies, found["jobs"]))) if name != (request or {}).get("job")]
    shown, last = cr.get("status", {}).get("restore", {}), record.get("restore", {})
    is_idle = not request and "loading" not in record and bool(record.get("formed"))
    was_cancelled = is_idle and shown.get("phase") == "Running"
    is_reversible = bool(replacing) and "failure" not in replacing and last.get("id") != replacing["id"]
    failure = _failure(replacing, cr, found, now) if is_reversible else None
    waits = (replacing["deadline"], pods.created(cr) + ARRIVAL_SECONDS) if is_reversible else ()
    return {
        "request": request,
        "unrecorded": unrecorded,
        "stale_jobs": stale,
        "was_cancelled": was_cancelled,
        "needs_cleanup": bool(unrecorded or stale or was_cancelled),
        "failure": failure,
        "must_switch": bool(replacing)
        and bool(failure or "failure" in replacing or not redis_restore_switch(record, cr, found, now)["is_done"]),
        "growing": last.get("phase") == "Growing" and not replacing,
        "timers": [time - now + 1 for time in waits if time > now],
    }


def redis_restore_switch(record: Object, cr: Object, found: Object, now: float) -> Object:
    """Returns what is left to do before servers may start on the set of PVCs that the record's `replacing` names.

    Args:
        found: As for `redis_restore_view`.

    Returns:
        The work.
        statefulsets: The StatefulSets of the other set.
        jobs: The Jobs that could still connect, and so back up partial data or load keys into the old data.
        pods: The `name` of each of their pods that is to be deleted. `force` is true if its node has not confirmed.
        labels: The `name` and the new `labels` of each PVC that enters or leaves use.
        pvcs: The PVCs of a restore that was given up. No client has written to them.
        is_waiting: Pods or Jobs have yet to end.
        is_done: None of that is left, and status no longer shows the servers that were stopped.
    """
    replacing, status = record["replacing"], cr.get("status", {})
    goes_back, name = "failure" in replacing, cr["metadata"]["name"]
    wanted, other = (replacing[key] for key in (("from", "to") if goes_back else ("to", "from")))
    statefulsets = [each for each in found["statefulsets"] if set_of_statefulset(each) != wanted]
    jobs = [
        job["metadata"]["name"]
        for job in found["jobs"]
        if (
            goes_back
            if job["metadata"]["name"] == f"{name}-redis-restore"
            else may_connect(job, f"{name}-redis-system")
        )
    ]
    stopping = [pod for pod in found["pods"] if wanted not in (volume["name"] for volume in pod["spec"]["volumes"])]
    stopping += [pod for pod in found["job_pods"] if _job_of(pod) in jobs]
    pvcs = records.data_pvcs(cr, found["pvcs"])
    leaving = [pvc for pvc in pvcs if set_of(pvc) == other and is_in_use(pvc)]
    returning = [pvc for pvc in pvcs if set_of(pvc) == wanted and is_replaced_by(pvc, replacing)]
    labels = [_labelled(pvc, "replaced", replacing["id"]) for pvc in leaving]
    labels += [_labelled(pvc, "server", None) for pvc in returning]
    partial = _names([pvc for pvc in pvcs if goes_back and set_of(pvc) == other])
    # Otherwise the next servers would be compared with those, and reported as failovers and replacements.
    shows_servers = not found["statefulsets"] and bool(status.get("formed") or status.get("version"))
    is_loaded = record.get("restore", {}).get("id") == replacing["id"]
    return {
        "statefulsets": _names(statefulsets),
        "jobs": jobs,
        "pods": [
            {"name": pod["metadata"]["name"], "force": not pods.not_terminating(pod)}
            for pod in stopping
            if pods.not_terminating(pod) or pods.timestamp(pod["metadata"]["deletionTimestamp"]) < now
        ],
        "labels": labels,
        "pvcs": partial,
        "is_waiting": bool(jobs or stopping),
        "is_done": not (statefulsets or jobs or stopping or labels or partial or (shows_servers and not is_loaded)),
    }


def redis_restore_check(request: Object, facts: Object) -> Object:
    """Returns whether a RedisRestore can begin, must wait, or has failed.

    Args:
        request: The fact `request` of `redis_restore_view`.
        facts: Whether the store `is_down`, what `backup_source` has `found`, the state of the `job` that verifies it,
            the RedisBackups of the namespace as `backups`, and as `other_source` the field of the store's spec
            that asks for other data, or null.

    Returns:
        The state.
        phase: Running or Failed.
        message: What the restore is waiting for, or why it has failed.
        verified: The `source` with the path of the very backup, and its `checksum`. Null until the restore can begin.
        polls: No watched object shows when the wait is over.
    """
    name, found, job = request["spec"]["cluster"], plain(facts["found"]), plain(facts["job"])

    def state(phase: str, message: str, polls: bool = False, verified: Object | None = None) -> Object:
        return {
            "phase": "Failed" if phase == "Failed" else "Running",
            "message": message,
            "polls": polls,
            "verified": verified,
        }

    if not (facts["is_down"] or request["spec"]["force"]):
        advice = "To replace its data anyway, set spec.force in a new RedisRestore."
        return state("Failed", f"{name} is not known to be down, so nothing was restored. {advice}")
    if not found["source"]:
        may_arrive = found["absent"] and request["is_new"]
        return state("Waiting" if may_arrive else found["phase"], found["message"], may_arrive)
    if job["phase"] != "Succeeded":
        return state(job["phase"], job["message"], "requeue_after" in job)
    if field := facts["other_source"]:
        return state("Waiting", f"The backup is verified. To go on, remove spec.{field} from {name}.")
    if not facts["is_down"] and (names := name_list(earlier_backups(request, facts["backups"]))):
        message = f"The backup is verified. Waiting for RedisBackup {names}, of the current data. To go on, delete it."
        return state("Waiting", message)
    verified = {"source": found["source"] | {"path": job["result"]["path"]}, "checksum": job["result"]["checksum"]}
    return state(
        "Waiting", f"The backup is verified. If nothing follows, see the conditions of {name}.", False, verified
    )


def _failure(replacing: Object, cr: Object, found: Object, now: float) -> str | None:
    exists = any(restore_id(each) == replacing["id"] for each in filter(pods.not_terminating, found["restores"]))
    if not exists and now > pods.created(cr) + ARRIVAL_SECONDS:  # A backup tool may be re-creating both.
        return "The RedisRestore was deleted before all keys were copied."
    name = f"{cr['metadata']['name']}-redis-restore"
    jobs = [job for job in found["jobs"] if job["metadata"]["name"] == name]
    job = job_state(jobs, [pod for pod in found["job_pods"] if _job_of(pod) == name])
    if job["phase"] == "Failed":
        return str(job["message"])
    if job["phase"] not in ("Running", "Succeeded") and now > replacing["deadline"]:
        state = pods.condition(cr, "Ready").get("message", "")
        return f"The copying did not start within spec.startTimeoutSeconds. The last state was: {state}"
    return None


def _verifies(job: Object) -> bool:
    """The name is not enough, because the Job of a backup called NAME-restore has such a name too."""
    is_named_so = re.fullmatch(r".+-restore-[0-9a-f]{8}", job["metadata"]["name"])
    return bool(is_named_so) and "rolecall.dev/found" in pods.annotations_of(job)


def _job_of(pod: Object) -> str | None:
    name: str | None = pod["metadata"]["labels"].get("batch.kubernetes.io/job-name")
    return name


def _labelled(pvc: Object, component: str, restore: str | None) -> Object:
    return {"name": pvc["metadata"]["name"], "labels": {COMPONENT: component, RESTORE: restore}}


def _names(items: list[Object]) -> list[str]:
    return [str(item["metadata"]["name"]) for item in items if pods.not_terminating(item)]


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        functions = (redis_restore_check, redis_restore_has_jobs, redis_restore_switch, redis_restore_view)
        return {function.__name__: function for function in functions}
