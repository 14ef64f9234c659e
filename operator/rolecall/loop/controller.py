"""The workers: take a resource from the queue, reconcile it, and decide when to look again."""

import asyncio
import contextlib
import functools
import logging
import os
import random
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from rolecall.config.watch import Watch
from rolecall.engine import memory_guard, runner
from rolecall.galaxy import viewing
from rolecall.kube.client import Client
from rolecall.kube.objects import Key, Kind
from rolecall.loop import reconciler as reconcile
from rolecall.loop import results, workqueue
from rolecall.loop.dependents.router import Waker
from rolecall.loop.executor import RunOptions, Runs, environment_for
from rolecall.loop.results import Result
from rolecall.loop.rollout_limiter import Turns
from rolecall.loop.workqueue import Lane
from rolecall.overlay import manager
from rolecall.proxy.server import Proxy
from rolecall.sdk import controller_metrics
from rolecall.status import run_log
from rolecall.telemetry import logs, metrics
from rolecall.util import aio

log = logging.getLogger(__name__)

_SOONEST_AFTER_FAILURE = 5.0  # seconds, so that a role's short timer cannot undo the backoff
_LOOK_AGAIN = 30.0  # at a resource that is not ready, in case nothing wakes it
_HANGING = 10.0  # seconds after which a run makes room for another, if there is a spare worker
_TIME_TO_DIE = 120.0  # for a run that is past its deadline, with the API calls around it


@dataclass(frozen=True)
class Options:
    project: Path
    workers: int
    warm: bool = True
    namespaces: Collection[str] = ()
    reconcile_period: float | None = None
    spare_workers: int = 0  # to take the place of those whose runs hang
    workers_by_watch: Sequence[int | None] = ()
    most_turns: int = 0
    proxy_port: int = 0
    as_sdk: bool = False
    runs: RunOptions = RunOptions()  # noqa: RUF009  (it is frozen)
    overlay: manager.Settings | None = None
    engine: runner.Engine | None = None  # one that outlives the controller
    proxy: Proxy | None = None


@contextlib.asynccontextmanager
async def engine_for(watches: Collection[Watch], options: Options) -> AsyncIterator[runner.Engine]:
    contents = [each for watch in watches if not watch.native for each in (watch, watch.finalizer) if each]
    siblings = [Path(content.role).parent for content in contents if content.role]
    threads = options.workers + options.spare_workers + 1
    memory_limit = memory_guard.find_limit(options.workers, options.as_sdk)
    view = viewing.for_runs(options.project, watches)
    async with runner.started(options.project, threads, options.warm, siblings, memory_limit, view) as engine:
        for watch in watches:
            engine.expect(watch.core, environment_for(watch))
        yield engine


@contextlib.asynccontextmanager
async def running(
    client: Client, watches: Collection[Watch], options: Options, waker: Waker, has_turn: Callable[[Key], bool]
) -> AsyncIterator[Runs]:
    """Starts all that a run needs."""
    if client.credentials.in_pod:  # so modules need no port-forward to reach other pods
        os.environ.setdefault("ROLECALL_POD_NETWORK", "direct")
    proxy = options.proxy or Proxy(client, options.proxy_port)
    async with (
        contextlib.aclosing(waker.streams),
        contextlib.nullcontext(options.engine) if options.engine else engine_for(watches, options) as engine,
        proxy.serving(),
    ):
        overlay = manager.Keeper(client, engine, options.project.resolve(), watches, options.overlay, environment_for)
        await overlay.start()
        yield Runs(client, engine, proxy, waker, overlay, options.runs, has_turn)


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
        self.queue: workqueue.WorkQueue[Key] = workqueue.WorkQueue(options.workers, self._has_room)
        self._waker = Waker(client, options.namespaces, self._wake, on_touch)
        self._failures: Counter[Key] = Counter()
        self._turns = Turns(options.most_turns, self._wake)
        self._busy: dict[Key, asyncio.Task[None]] = {}
        self._started: dict[Key, float] = {}
        self._asked: dict[Key, str] = {}
        self._known: set[Key] = set()
        self._keeper: manager.Keeper | None = None
        self._dispatcher: asyncio.Task[None] | None = None
        self._limits = {
            (watch.group, watch.version, watch.kind): limit
            for watch, limit in zip(watches, options.workers_by_watch, strict=False)
            if limit
        }

    @contextlib.asynccontextmanager
    async def working(self, grace: float = 0) -> AsyncIterator[None]:
        """When the block ends, runs under way get `grace` seconds to finish, and are then killed."""
        self._show_gauges()
        async with running(self._client, self._all_watches, self._options, self._waker, self._turns.has_one) as runs:
            self._keeper = runs.keeper
            reconciler = reconcile.Reconciler(self._client, runs, run_log.History(self._client))
            dispatcher = self._dispatcher = asyncio.create_task(self._dispatch(reconciler))
            follow_overlay = functools.partial(runs.keeper.follow, self._run_all_again)
            following_overlay = asyncio.create_task(aio.supervised("Following the overlay", follow_overlay))
            try:
                yield
                dispatcher.cancel()
                if self._busy and grace:
                    log.info("Waiting up to %gs for %d run(s) to finish", grace, len(self._busy))
                    await asyncio.wait(self._busy.values(), timeout=grace)
            finally:
                self.halt()
                await aio.cancel(following_overlay)
                await asyncio.wait([dispatcher, *self._busy.values()])
                metrics.OF_RESOURCES.by_resource.clear()  # the next leader speaks for them
                metrics.QUEUE_DEPTH.set_function(lambda: 0)

    @property
    def has_canaries(self) -> bool:
        return bool(self._keeper and self._keeper.verdict.selector)

    def ask(self, key: Key, lane: Lane, cause: str) -> None:
        """For a change to the resource itself. That is the cause to give, even if a run was due for another."""
        self.queue.add(key, lane, cause)
        if lane is Lane.CHANGE:
            self._asked.setdefault(key, cause)

    def is_running(self, key: Key) -> bool:
        return key in self._started

    def halt(self) -> None:
        """Kills every run, and starts no other."""
        for key in self._busy:
            self.abandon(key)
        if self._dispatcher:
            self._dispatcher.cancel()

    def wedged(self) -> Key | None:
        for key, started in self._started.items():
            if (deadline := self.watches[key.kind].deadline) and time.monotonic() > started + deadline + _TIME_TO_DIE:
                return key
        return None

    def abandon(self, key: Key) -> None:
        """Kills the run under way, which would go on making things for a resource that is being deleted."""
        if (task := self._busy.get(key)) and not task.cancelling():
            task.cancel()

    def _show_gauges(self) -> None:
        metrics.QUEUE_DEPTH.set_function(lambda: len(self.queue))
        metrics.BUSY_WORKERS.set_function(lambda: len(self._busy))
        metrics.TURNS.labels("rolling").set_function(lambda: len(self._turns.holders))
        metrics.TURNS.labels("waiting").set_function(lambda: len(self._turns.waiting))
        for watch in (watch for watch in self._all_watches if not watch.native):
            name = watch.group, watch.version, watch.kind
            counts = (functools.partial(_count, name, keys) for keys in (self._busy, self.queue))
            controller_metrics.announce(name, self._limits.get(name, self._options.workers), *counts)

    def _has_room(self, key: Key) -> bool:
        limit = self._limits.get(key.kind.full_name)
        return not limit or _count(key.kind.full_name, self._busy) < limit

    def _wake(self, key: Key, cause: str) -> None:
        self.queue.add(key, Lane.RETRY if key in self._failures else Lane.CHANGE, cause)

    def _run_all_again(self) -> None:
        for key in self._known:
            self.queue.add(key, Lane.PERIODIC, "a change to the overlay")

    async def _dispatch(self, reconciler: reconcile.Reconciler) -> None:
        loop, options = asyncio.get_running_loop(), self._options
        any_worker = asyncio.Semaphore(options.workers + options.spare_workers)
        regular_worker = asyncio.Semaphore(options.workers)

        def start(key: Key, ticket: workqueue.Ticket) -> None:
            make_room = functools.cache(regular_worker.release)  # once, whichever comes first
            timer = loop.call_later(_HANGING, make_room)

            def finish(task: asyncio.Task[None]) -> None:
                timer.cancel()
                make_room()
                any_worker.release()
                del self._busy[key]
                self._started.pop(key, None)
                self.queue.done(key)
                if not task.cancelled() and (error := task.exception()):  # it may have set no timer for the next run
                    log.error("%s: the result of the run could not be handled", key, exc_info=error)
                    self.queue.add_after(key, _LOOK_AGAIN, Lane.RETRY, "a retry")

            self._busy[key] = asyncio.create_task(self._work(reconciler, key, ticket))
            self._busy[key].add_done_callback(finish)

        async def dispatch() -> None:
            while True:
                await any_worker.acquire()
                await regular_worker.acquire()
                try:
                    start(*await self.queue.take())
                except Exception:
                    any_worker.release()
                    regular_worker.release()
                    raise

        await aio.supervised("Handing out runs", dispatch)

    async def _work(self, reconciler: reconcile.Reconciler, key: Key, ticket: workqueue.Ticket) -> None:
        started = self._started[key] = time.monotonic()
        logs.enter_run(key)
        metrics.QUEUE_SECONDS.labels(ticket.lane.name.lower()).observe(started - ticket.since)
        asked_for = self._asked.pop(key, None)
        cause = asked_for or ticket.cause
        self._known.add(key)
        log.debug("%s: starting, for %s", key, cause)
        result: Result
        try:
            result = await reconciler.reconcile(self.watches[key.kind], key, cause, bool(asked_for))
        except asyncio.CancelledError:
            log.debug("%s: not run to its end", key)
            raise
        except Exception as error:  # whatever it is, the other resources go on and this one is tried again
            result = error
        del self._started[key]
        comes_back, seconds = self._plan_next(key, result), time.monotonic() - started
        self._pass_turn(key, result)
        results.record(key, result, cause, seconds)
        if not self.watches[key.kind].native and not isinstance(result, reconcile.Skipped):
            failed, waited = results.has_failed(result), started - ticket.since
            controller_metrics.record(key.kind.full_name, failed, comes_back, waited, seconds)
        if results.is_over(result):
            self._known.discard(key)
            reconciler.forget(key)
            reconciler.runs.forget(self.watches[key.kind], key)
        if self._on_result:
            self._on_result(key, result)

    def _pass_turn(self, key: Key, result: Result) -> None:
        """A run that failed has not said. One that needs a person gives its turn up, so that it holds up no other."""
        if isinstance(result, reconcile.Skipped) or (isinstance(result, reconcile.Ran) and result.verdict.stalled):
            self._turns.update(key, wanted=False)
        elif isinstance(result, reconcile.Ran) and not result.outcome.failure:
            self._turns.update(key, result.outcome.report.wants_turn)

    def _plan_next(self, key: Key, result: Result) -> bool:
        """Whether it set a timer."""
        if isinstance(result, Exception) or results.has_failed(result):
            self._failures[key] += 1
            delay = workqueue.backoff(self._failures[key])
            # What the role had planned before it failed, such as the next backup, does not wait for the backoff.
            if isinstance(result, reconcile.Ran) and (asked := result.outcome.report.requeue_after) is not None:
                delay = min(delay, max(asked, _SOONEST_AFTER_FAILURE))
            self.queue.add_after(key, delay, Lane.RETRY, "a retry")
            return True
        del self._failures[key]
        if isinstance(result, reconcile.Skipped) or result.finalized:
            self._waker.forget(key)
            return False
        report = result.outcome.report
        usual = self.watches[key.kind].period(self._options.reconcile_period)
        period = usual if result.period is None else result.period
        if not report.ready and not report.stalled:
            period = min(period or _LOOK_AGAIN, _LOOK_AGAIN)
        if report.requeue_after is not None and (
            report.requeue_after <= (period or report.requeue_after) or not report.ready
        ):
            self.queue.add_after(key, report.requeue_after, Lane.CHANGE, "the role's request")
        elif period:
            self.queue.add_after(key, period * random.uniform(0.9, 1.0), Lane.PERIODIC, "a periodic check")
        return bool(period) or report.requeue_after is not None


def _count(name: tuple[str, str, str], keys: Iterable[Key]) -> int:
    return sum(key.kind.full_name == name for key in keys)
