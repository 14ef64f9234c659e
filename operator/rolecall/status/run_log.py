"""Keeps a resource's recent runs in a RunLog object in its namespace, which `rolecall logs` reads."""

import asyncio
import datetime
import json
import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from rolecall.kube.client import ApiError, Client
from rolecall.kube.inheritance import Inherited
from rolecall.kube.objects import Key, Kind, Object
from rolecall.run.outcome import Outcome
from rolecall.run.task_results import TaskResult
from rolecall.status import conditions
from rolecall.telemetry import logs

log = logging.getLogger(__name__)

RUN_LOG = Kind("rolecall.dev", "v1alpha1", "RunLog", "runlogs", namespaced=True)
RUNNING = "running"
_LARGEST, _MOST_TASKS = 128 * 2**10, 200
_SHOW_AFTER, _SHOW_ROUTINE_AFTER, _SHOW_EVERY = 2.0, 10.0, 2.0
_ASK_AGAIN_AFTER = 30.0
_MOST_RECENT = 8
_SUMMARY_FIELDS = ("result", "reason", "message", "generation", "revision", "cluster")


def key_for(key: Key, uid: str) -> Key:
    return Key(RUN_LOG, key.namespace or "default", uid)


@dataclass
class RunLogs:
    client: Client
    _last: dict[Key, int] = field(default_factory=dict)  # a hash of the summary of the newest stored run
    _recent: dict[Key, Object] = field(default_factory=dict)  # the logs that were saved last, to save reading them
    _refused_until: dict[str, float] = field(default_factory=dict)

    def begin(
        self, key: Key, resource: Object, cause: str, was_edited: bool, keep: int, inherited: Inherited
    ) -> "Entry":
        run = {"id": logs.run_id(), "started": _now(), "trigger": cause}
        run |= {"generation": resource["metadata"].get("generation", 0)}
        return Entry(self, key, resource["metadata"]["uid"], keep, was_edited, run, inherited)

    def forget(self, key: Key) -> None:
        self._last.pop(key, None)

    async def store(self, entry: "Entry", run: Object, is_notable: bool, retry: bool = True) -> None:
        """Stores a run, unless it changed nothing and ended like the last. So a settled resource costs no write."""
        summary, place = hash(repr((entry.uid, _summary(run), entry.inherited))), key_for(entry.key, entry.uid)
        if not entry.keep or time.monotonic() < self._refused_until.get(place.namespace, 0):
            return
        if not is_notable and self._last.get(entry.key) == summary:
            return
        recent = self._recent.pop(place, None)
        try:
            found = (is_notable and recent) or await self.client.get(place.path)
            run_log = found or _new_log(entry)
            runs, metadata = run_log.get("runs") or [], entry.inherited.applied_to(run_log["metadata"])
            if is_notable or not runs or _summary(runs[-1]) != _summary(run) or metadata != run_log["metadata"]:
                wanted = with_run(run_log | {"metadata": metadata}, run, entry.keep)
                saved = await self.client.save(place, wanted, exists=bool(found), metadata_only=True)
                self._recent[place] = wanted | {"metadata": saved["metadata"]}
                if len(self._recent) > _MOST_RECENT:
                    del self._recent[next(iter(self._recent))]
            self._last[entry.key] = summary
        except ApiError as error:  # this must not fail the run
            self._last.pop(entry.key, None)
            if recent and error.status in (404, 409):  # someone has deleted or changed it
                await self.store(entry, run, is_notable, retry)
            elif error.status == 409 and retry:  # a cancelled write of its progress went through after all
                await self.store(entry, run, is_notable, retry=False)
            elif error.status in (403, 404):
                if not self._refused_until:
                    log.info(
                        "`rolecall logs` will show no runs: that needs the CRD %s, and RBAC permissions on it",
                        "runlogs.rolecall.dev",
                    )
                self._refused_until[place.namespace] = time.monotonic() + _ASK_AGAIN_AFTER
            else:
                log.warning("%s: cannot keep this run for `rolecall logs`: %s", entry.key, error)


@dataclass
class Entry:
    """The log entry of the run that is under way."""

    run_logs: RunLogs
    key: Key
    uid: str
    keep: int
    was_edited: bool  # the run was caused by an edit or annotation of the resource
    run: Object
    inherited: Inherited
    _started: float = field(default_factory=time.monotonic)
    _shown: bool = False

    async def show_progress(self, tasks: Callable[[], Sequence[TaskResult]]) -> None:
        """Stores the tasks so far, until it is cancelled. It starts after a delay, so a quick run is stored once."""
        await asyncio.sleep(_SHOW_AFTER if self.was_edited else _SHOW_ROUTINE_AFTER)
        shown: Sequence[TaskResult] = ()
        while True:
            if (now := await asyncio.to_thread(tasks)) != shown:
                self._shown, shown = True, now
                await self.run_logs.store(self, self.run | {"result": RUNNING, "tasks": _tasks(now)}, is_notable=True)
            await asyncio.sleep(_SHOW_EVERY)

    async def finish(self, outcome: Outcome, verdict: conditions.Verdict) -> None:
        # The message of a rescued task is dropped: it is shown nowhere else, and may hold a value that is not masked.
        cause = outcome.failure.message if outcome.failure else ""
        tasks = [
            each if each.is_event or each.message in cause else each._replace(message="") for each in outcome.tasks
        ]
        run = self.run | {
            "seconds": round(time.monotonic() - self._started, 2),
            "result": conditions.label(outcome, verdict),
            "reason": verdict.reason,
            "message": conditions.shortened(verdict.message, conditions.LONGEST_MESSAGE),
            "tasks": _tasks(tasks),
        }
        run |= {name: value for name, value in (("revision", outcome.revision), ("wrote", outcome.wrote)) if value}
        is_notable = bool(self.was_edited or self._shown or outcome.failure or outcome.changed or outcome.wrote)
        await self.run_logs.store(self, run, is_notable)


def with_run(run_log: Object, run: Object, keep: int) -> Object:
    """The log with the run added. Repeats of a failure are merged, so that they do not push out its first run."""
    runs = [each for each in run_log.get("runs") or [] if each["id"] != run["id"]]
    runs = [each | {"result": "interrupted"} if each["result"] == RUNNING else each for each in runs]
    if run["result"] == "failed" and len(runs) > 1 and _summary(runs[-2]) == _summary(runs[-1]) == _summary(run):
        run = run | {"times": runs.pop().get("times", 1) + 1}
    runs = [*runs, run][-keep:]
    sizes = [len(json.dumps(each)) for each in runs]
    while len(runs) > 1 and sum(sizes[-len(runs) :]) > _LARGEST:
        runs.pop(0)
    failure = {"lastFailure": _failure(run)} if run["result"] == "failed" else {}
    return run_log | {"runs": runs} | failure


def _failure(run: Object) -> Object:
    last: Object = next((task for task in reversed(run["tasks"]) if task["result"] in ("failed", RUNNING)), {})
    is_the_cause = last and last["name"] in run["message"]  # and not one that was rescued
    facts = {"task": last["name"], "place": last["place"]} if is_the_cause else {}
    return {"run": run["id"], "time": run["started"], "reason": run["reason"], "message": run["message"]} | facts


def _tasks(tasks: Sequence[TaskResult]) -> list[Object]:
    """The tasks to store. Of a very long run, these are the last ones and the earlier ones that were not `ok`."""
    if len(tasks) > _MOST_TASKS:
        half = _MOST_TASKS // 2
        tasks = [task for task in tasks[:-half] if task.result != "ok"][-half:] + list(tasks[-half:])
    return [
        {"name": conditions.shortened(task.name, 200), "place": task.place, "result": task.result}
        | {"seconds": round(task.seconds, 3)}
        | ({"message": conditions.shortened(task.message, 500)} if task.message else {})
        for task in tasks
    ]


def _summary(run: Object) -> tuple[object, ...]:
    return tuple(run.get(name) for name in _SUMMARY_FIELDS)


def _new_log(entry: Entry) -> Object:
    metadata = {"name": entry.uid, "ownerReferences": [entry.key.reference(entry.uid)]}
    return {"apiVersion": RUN_LOG.api_version, "kind": RUN_LOG.name, "metadata": metadata}


def _now() -> str:
    return datetime.datetime.now(datetime.UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
