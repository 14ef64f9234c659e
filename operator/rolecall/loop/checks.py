"""Repeats the checks that a resource's last run has left, and queues the resource when an answer differs."""

import asyncio
import contextlib
import logging
import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from rolecall.config.watch import Watch
from rolecall.engine.checks.check import Check, Difference
from rolecall.engine.checks.processes import ProcessEnded, Processes
from rolecall.kube.client import Client
from rolecall.kube.objects import Key
from rolecall.loop import results
from rolecall.proxy.checks import CheckSession
from rolecall.proxy.server import Proxy
from rolecall.run.checks import LeftChecks
from rolecall.run.outcome import KubeEvent
from rolecall.run.redaction import Secrets
from rolecall.status import writer
from rolecall.telemetry import metrics
from rolecall.util import aio

log = logging.getLogger(__name__)

# A value that causes this many runs, with no call in between that found nothing new, is ignored for a while after each.
_UNSTEADY_AT, _UNSTEADY_PAUSE = 4, 60.0
_MOST_IGNORED = 3  # with more such values, or with a failure, the whole check pauses
_FAILURE = ""  # counted in place of a path
_NO_PROCESS = Difference(failure="its process does not start, or keeps dying")


@dataclass
class Checker:
    client: Client
    proxy: Proxy
    processes: Processes
    enqueue: Callable[[Key, str], None]
    _tasks: dict[Key, list[asyncio.Task[None]]] = field(default_factory=dict)
    _runs_caused: dict[Key, dict[str, Counter[str]]] = field(default_factory=dict)  # by check and path

    def record(self, finished: results.Finished) -> None:
        """Starts the checks that a run has left."""
        key, result = finished.key, finished.result
        is_settled = isinstance(result, results.Ran) and (result.verdict.ready or result.verdict.stalled)
        if results.is_last(result) or not is_settled:  # during a change, answers are expected to differ
            self._runs_caused.pop(key, None)
        if left := results.checks_of(result):
            self._tasks[key] = [asyncio.create_task(self._follow(finished.watch, key, left, c)) for c in left.checks]

    def stop(self, key: Key) -> None:
        for task in self._tasks.pop(key, ()):
            task.cancel()

    async def aclose(self) -> None:
        if tasks := [task for each in self._tasks.values() for task in each]:
            await aio.cancel(*tasks)
        await self.processes.aclose()

    async def _follow(self, watch: Watch, key: Key, left: LeftChecks, check: Check) -> None:
        """Ends at the first difference, because the run that this causes leaves a new check."""
        caused = self._runs_caused.setdefault(key, {}).setdefault(check.name, Counter())
        unsteady = [path for path, runs in caused.items() if runs >= _UNSTEADY_AT]
        found = None
        try:
            if _FAILURE in unsteady or len(unsteady) > _MOST_IGNORED:
                await asyncio.sleep(_UNSTEADY_PAUSE)
            elif unsteady:
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(_UNSTEADY_PAUSE):
                        found = await self._first_difference(watch, key, left, replace(check, ignored=unsteady), None)
            found = found or await self._first_difference(watch, key, left, check, caused.clear)
        except Exception as error:  # the resource must not be left without checks until its period ends
            log.exception("%s: the check %s broke off", key, check.name)
            found = Difference(failure=type(error).__name__)
        metrics.CHECKS.labels(key.kind.name, "failed" if found.failure else "changed").inc()
        caused[path := _FAILURE if found.failure else found.path] += 1
        if caused[path] == _UNSTEADY_AT:
            await self._warn(key, left, check, found)
        what = "a failure of" if found.failure else f"a new {found.path} in"
        self.enqueue(key, left.mask(f"{what} the check {check.name}"))

    async def _first_difference(
        self, watch: Watch, key: Key, left: LeftChecks, check: Check, on_unchanged: Callable[[], None] | None
    ) -> Difference:
        await asyncio.sleep(check.every * random.uniform(0.8, 1.0))
        unchanged = metrics.CHECKS.labels(key.kind.name, "unchanged")
        session = CheckSession(
            left.client, key.namespace if watch.confined else None, watch.writes, not check.check_mode
        )
        restarts = 0
        with self.proxy.admitting_check(session) as kubeconfig:
            while restarts < 2:
                try:
                    with self.processes.calling(check, left.core, left.environment, kubeconfig) as call:
                        while not (found := await call()):
                            restarts = 0
                            if on_unchanged:
                                on_unchanged()
                            unchanged.inc()
                            await asyncio.sleep(check.every)
                        return found
                except ProcessEnded:
                    restarts += 1
        return _NO_PROCESS

    async def _warn(self, key: Key, left: LeftChecks, check: Check, found: Difference) -> None:
        arguments = Secrets({"metadata": {"name": ""}})
        arguments.note_texts([check.args, check.environment])  # a module may quote them in its error
        why = (
            f"fails between runs, so it is made only once a minute: {arguments.mask(found.failure)}"
            if found.failure
            else f"has found a new {found.path} after each of the last runs. Until that settles, it starts a run only "
            "once a minute. If it never does, the role must leave it out of `compare`."
        )
        message = left.mask(f"The check {check.name} {why}")
        log.warning("%s: %s", key, message)
        await writer.post_event(self.client, key, left.uid, KubeEvent("Warning", "CheckUnsteady", message))
