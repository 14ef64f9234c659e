"""The workers: take a resource from the queue, reconcile it, and decide when to look again."""

import asyncio
import contextlib
import functools
import logging
import os
import random
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from rolecall import bundle, metrics, reconcile, workqueue
from rolecall.engine import runner
from rolecall.kube.client import ApiError, Client
from rolecall.kube.objects import Key, Kind
from rolecall.proxy.server import Proxy
from rolecall.runs import Runs, environment_for
from rolecall.waking.waker import Waker
from rolecall.watches.schema import Watch
from rolecall.workqueue import Lane

log = logging.getLogger(__name__)

_LOOK_AGAIN = 30.0  # at a resource that is not ready, in case nothing wakes it
_HANGING = 10.0  # seconds after which a run makes room for another, if there is a spare worker
Result = reconcile.Ran | reconcile.Skipped | Exception


@dataclass(frozen=True)
class Options:
    project: Path
    workers: int
    warm: bool = True
    namespaces: Collection[str] = ()
    reconcile_period: float | None = None
    spare_workers: int = 0  # to take the place of those whose runs hang


class Controller:
    def __init__(
        self,
        client: Client,
        watches: Collection[Watch],
        options: Options,
        on_result: Callable[[Key, Result], None] | None = None,
        on_touch: Callable[[Key], None] | None = None,
    ) -> None:
        self._client = client
        self._all_watches = watches
        self._options = options
        self._on_result = on_result
        self.watches: dict[Kind, Watch] = {}
        self.queue: workqueue.WorkQueue[Key] = workqueue.WorkQueue(options.workers)
        self._waker = Waker(client, options.namespaces, self._wake, on_touch)
        self._failures: Counter[Key] = Counter()
        self._busy: dict[Key, asyncio.Task[None]] = {}

    @contextlib.asynccontextmanager
    async def working(self, grace: float = 0) -> AsyncIterator[None]:
        """When the block ends, runs under way get `grace` seconds to finish, and are then killed."""
        options, proxy = self._options, Proxy(self._client)
        if self._client.credentials.in_pod:  # so modules need no port-forward to reach other pods
            os.environ.setdefault("ROLECALL_POD_NETWORK", "direct")
        metrics.QUEUE_DEPTH.set_function(lambda: len(self.queue))
        metrics.BUSY_WORKERS.set_function(lambda: len(self._busy))
        async with (
            contextlib.aclosing(self._waker.streams),
            runner.started(options.project, options.workers + options.spare_workers, options.warm) as engine,
            proxy.serving(),
        ):
            for watch in self._all_watches:
                engine.expect(environment_for(watch))
            runs = Runs(self._client, engine, proxy, self._waker, [options.project.resolve(), bundle.ROOT])
            dispatcher = asyncio.create_task(self._dispatch(reconcile.Reconciler(self._client, runs)))
            try:
                yield
                dispatcher.cancel()
                if self._busy and grace:
                    log.info("Waiting up to %gs for %d run(s) to finish", grace, len(self._busy))
                    await asyncio.wait(self._busy.values(), timeout=grace)
            finally:
                tasks = [dispatcher, *self._busy.values()]
                for task in tasks:
                    task.cancel()
                await asyncio.wait(tasks)

    def abandon(self, key: Key) -> None:
        """Kills the run under way, which would go on making things for a resource that is being deleted."""
        if (task := self._busy.get(key)) and not task.cancelling():
            task.cancel()

    def _wake(self, key: Key, cause: str) -> None:
        self.queue.add(key, Lane.RETRY if key in self._failures else Lane.CHANGE, cause)

    async def _dispatch(self, reconciler: reconcile.Reconciler) -> None:
        loop, options = asyncio.get_running_loop(), self._options
        any_worker = asyncio.Semaphore(options.workers + options.spare_workers)
        regular_worker = asyncio.Semaphore(options.workers)

        def start(key: Key, ticket: workqueue.Ticket) -> None:
            make_room = functools.cache(regular_worker.release)  # once, whichever comes first
            timer = loop.call_later(_HANGING, make_room)

            def finish(_: object) -> None:
                timer.cancel()
                make_room()
                any_worker.release()
                del self._busy[key]
                self.queue.done(key)

            self._busy[key] = asyncio.create_task(self._work(reconciler, key, ticket))
            self._busy[key].add_done_callback(finish)

        while True:
            await any_worker.acquire()
            await regular_worker.acquire()
            start(*await self.queue.take())

    async def _work(self, reconciler: reconcile.Reconciler, key: Key, ticket: workqueue.Ticket) -> None:
        started = time.monotonic()
        metrics.QUEUE_SECONDS.labels(ticket.lane.name.lower()).observe(started - ticket.since)
        log.debug("%s: starting, for %s", key, ticket.cause)
        result: Result
        try:
            result = await reconciler.reconcile(self.watches[key.kind], key)
        except asyncio.CancelledError:
            log.debug("%s: not run to its end", key)
            raise
        except Exception as error:  # whatever it is, the other resources go on and this one is tried again
            result = error
        self._plan_next(key, result)
        _keep_gauges(key, result)
        _record(key, result, ticket.cause, time.monotonic() - started)
        if self._on_result:
            self._on_result(key, result)

    def _plan_next(self, key: Key, result: Result) -> None:
        if isinstance(result, Exception) or (isinstance(result, reconcile.Ran) and result.outcome.failure):
            self._failures[key] += 1
            self.queue.add_after(key, workqueue.backoff(self._failures[key]), Lane.RETRY, "a retry")
            return
        del self._failures[key]
        if isinstance(result, reconcile.Skipped) or result.finalized:
            self._waker.forget(key)
            return
        report = result.outcome.report
        period = self.watches[key.kind].period(self._options.reconcile_period)
        if not report.ready and not report.stalled:
            period = min(period or _LOOK_AGAIN, _LOOK_AGAIN)
        if report.requeue_after is not None and (
            report.requeue_after <= (period or report.requeue_after) or not report.ready
        ):
            self.queue.add_after(key, report.requeue_after, Lane.CHANGE, "the role's request")
        elif period:
            self.queue.add_after(key, period * random.uniform(0.9, 1.0), Lane.PERIODIC, "a periodic check")


def _keep_gauges(key: Key, result: Result) -> None:
    """Those of the last good run stay while runs fail or are paused, so that an age goes on growing."""
    if isinstance(result, Exception) or result is reconcile.ON_HOLD:
        return
    if isinstance(result, reconcile.Skipped) or result.finalized:
        metrics.REPORTED.by_resource.pop(key, None)
    elif result.outcome.report.metrics or not result.outcome.failure:
        metrics.REPORTED.by_resource[key] = result.outcome.report.metrics


def _record(key: Key, result: Result, cause: str, seconds: float) -> None:
    if isinstance(result, reconcile.Skipped):
        log.log(logging.DEBUG if result is reconcile.GONE else logging.INFO, "%s: not run, as %s", key, result.why)
        return
    if isinstance(result, Exception):
        label = "error"
        log.error("%s: %s", key, result, exc_info=None if isinstance(result, ApiError) else result)
    else:
        outcome, verdict = result.outcome, result.verdict
        label = (
            "failed" if outcome.failure else "stalled" if verdict.stalled else "ready" if verdict.ready else "waiting"
        )
        for task in outcome.changed:
            log.info("%s: changed: %s", key, task)
        level = logging.WARNING if outcome.failure or verdict.stalled else logging.INFO
        log.log(level, "%s: %s: %s [%s, %.1fs, for %s]", key, verdict.reason, verdict.message, label, seconds, cause)
    metrics.RUNS.labels(key.kind.name, label).inc()
    metrics.RUN_SECONDS.labels(key.kind.name).observe(seconds)
