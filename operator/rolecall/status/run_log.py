"""Keeps a resource's recent runs in a RunLog beside it, where whoever may see the resource can read them."""

import asyncio
import datetime
import json
import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from rolecall.kube.client import ApiError, Client
from rolecall.kube.objects import Key, Kind, Object
from rolecall.run.outcome import Outcome
from rolecall.run.task_results import Step
from rolecall.status import conditions
from rolecall.telemetry import logs

log = logging.getLogger(__name__)

RUN_LOG = Kind("rolecall.dev", "v1alpha1", "RunLog", "runlogs", namespaced=True)
RUNNING = "running"
_LARGEST, _MOST_TASKS = 128 * 2**10, 200
_SHOW_AFTER, _SHOW_ROUTINE_AFTER, _SHOW_EVERY = 2.0, 10.0, 2.0
_ASK_AGAIN_AFTER = 30.0
_WHAT_TELLS_RUNS_APART = ("result", "reason", "message", "generation", "revision")


def key_for(key: Key, uid: str) -> Key:
    return Key(RUN_LOG, key.namespace or "default", uid)


@dataclass
class History:
    client: Client
    _last: dict[Key, int] = field(default_factory=dict)  # the gist of the newest stored run
    _refused_until: dict[str, float] = field(default_factory=dict)

    def begin(self, key: Key, resource: Object, cause: str, asked_for: bool, keep: int) -> "Entry":
        run = {"id": logs.run_id(), "started": _now(), "trigger": cause}
        run |= {"generation": resource["metadata"].get("generation", 0)}
        return Entry(self, key, resource["metadata"]["uid"], keep, asked_for, run)

    def forget(self, key: Key) -> None:
        self._last.pop(key, None)

    async def store(self, entry: "Entry", run: Object, is_news: bool, again: bool = True) -> None:
        """A run that changed nothing and ended as the last did is left out, so a settled resource costs no write."""
        gist, place = hash((entry.uid, _gist(run))), key_for(entry.key, entry.uid)
        if not entry.keep or time.monotonic() < self._refused_until.get(place.namespace, 0):
            return
        if not is_news and self._last.get(entry.key) == gist:
            return
        try:
            found = await self.client.get(place.path)
            runs = (found or {}).get("runs") or []
            if is_news or not runs or _gist(runs[-1]) != _gist(run):
                wanted = with_run(found or _new_log(entry), run, entry.keep)
                await self.client.save(place, wanted, exists=bool(found), metadata_only=True)
            self._last[entry.key] = gist
        except ApiError as error:  # which fails no run
            self._last.pop(entry.key, None)
            if error.status == 409 and again:  # a write of its progress, cancelled on the way, has landed
                await self.store(entry, run, is_news, again=False)
            elif error.status in (403, 404):
                if not self._refused_until:
                    log.info(
                        "`rolecall logs` will show no runs: that needs the CRD %s, and rights on it",
                        "runlogs.rolecall.dev",
                    )
                self._refused_until[place.namespace] = time.monotonic() + _ASK_AGAIN_AFTER
            else:
                log.warning("%s: cannot keep this run for `rolecall logs`: %s", entry.key, error)


@dataclass
class Entry:
    history: History
    key: Key
    uid: str
    keep: int
    asked_for: bool  # by a person's edit or annotation
    run: Object
    _started: float = field(default_factory=time.monotonic)
    _shown: bool = False

    async def show_progress(self, steps: Callable[[], Sequence[Step]]) -> None:
        """Until it is cancelled. Only a run that takes long is shown before its end."""
        await asyncio.sleep(_SHOW_AFTER if self.asked_for else _SHOW_ROUTINE_AFTER)
        shown: Sequence[Step] = ()
        while True:
            if (now := await asyncio.to_thread(steps)) != shown:
                self._shown, shown = True, now
                await self.history.store(self, self.run | {"result": RUNNING, "tasks": _tasks(now)}, is_news=True)
            await asyncio.sleep(_SHOW_EVERY)

    async def finish(self, outcome: Outcome, verdict: conditions.Verdict) -> None:
        # Why a task that was rescued had failed is shown nowhere else, and may hold what nobody could mask.
        cause = outcome.failure.message if outcome.failure else ""
        steps = [
            each if each.is_event or each.message in cause else each._replace(message="") for each in outcome.steps
        ]
        run = self.run | {
            "seconds": round(time.monotonic() - self._started, 2),
            "result": conditions.label(outcome, verdict),
            "reason": verdict.reason,
            "message": conditions.shortened(verdict.message, conditions.LONGEST_MESSAGE),
            "tasks": _tasks(steps),
        }
        run |= {name: value for name, value in (("revision", outcome.revision), ("wrote", outcome.wrote)) if value}
        is_news = bool(self.asked_for or self._shown or outcome.failure or outcome.changed or outcome.wrote)
        await self.history.store(self, run, is_news)


def with_run(run_log: Object, run: Object, keep: int) -> Object:
    """A failure that repeats takes one place, so that it does not push out the run that led to it."""
    runs = [each for each in run_log.get("runs") or [] if each["id"] != run["id"]]
    runs = [each | {"result": "interrupted"} if each["result"] == RUNNING else each for each in runs]
    if run["result"] == "failed" and len(runs) > 1 and _gist(runs[-2]) == _gist(runs[-1]) == _gist(run):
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


def _tasks(steps: Sequence[Step]) -> list[Object]:
    """Of a very long run, the end, and before it what did something."""
    if len(steps) > _MOST_TASKS:
        half = _MOST_TASKS // 2
        steps = [step for step in steps[:-half] if step.result != "ok"][-half:] + list(steps[-half:])
    return [
        {"name": conditions.shortened(step.name, 200), "place": step.place, "result": step.result}
        | {"seconds": round(step.seconds, 3)}
        | ({"message": conditions.shortened(step.message, 500)} if step.message else {})
        for step in steps
    ]


def _gist(run: Object) -> tuple[object, ...]:
    return tuple(run.get(name) for name in _WHAT_TELLS_RUNS_APART)


def _new_log(entry: Entry) -> Object:
    metadata = {"name": entry.uid, "ownerReferences": [entry.key.reference(entry.uid)]}
    return {"apiVersion": RUN_LOG.api_version, "kind": RUN_LOG.name, "metadata": metadata}


def _now() -> str:
    return datetime.datetime.now(datetime.UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
