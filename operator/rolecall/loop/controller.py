"""The workers: take a resource from the queue, reconcile it, and set the timer for its next run.

All else that follows a reconcile, such as metrics and rollout turns, is a listener that manager.py attaches.
"""

import asyncio
import contextlib
import functools
import logging
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Collection

from rolecall.config.watch import Watch
from rolecall.kube.objects import Key, Kind, KindName
from rolecall.loop import requeue, results
from rolecall.loop.options import Options
from rolecall.loop.workqueue import Priority, QueueItem, WorkQueue
from rolecall.telemetry import logs, metrics
from rolecall.util import aio

log = logging.getLogger(__name__)

# Takes the watch, the resource, the cause, and whether the cause is a change to the resource itself.
Reconcile = Callable[[Watch, Key, str, bool], Awaitable[results.Ran | results.Skipped]]
Listener = Callable[[results.Finished], None]

_SLOW_RUN = 10.0  # seconds after which a run makes room for another, if there is a spare worker
_KILL_TIMEOUT = 120.0  # for killing a run that is past its deadline, and for the API calls around it


class Controller:
    def __init__(self, watches: Collection[Watch], options: Options) -> None:
        self._options = options
        self.watches: dict[Kind, Watch] = {}  # filled as each kind is found in the cluster
        self.queue: WorkQueue[Key] = WorkQueue(options.workers, self._has_room)
        self.listeners: list[Listener] = []
        self.limits: dict[KindName, int] = {
            watch.full_name: limit for watch, limit in zip(watches, options.workers_by_watch, strict=False) if limit
        }
        self.active: dict[Key, asyncio.Task[None]] = {}
        self._started_at: dict[Key, float] = {}
        self._failures: Counter[Key] = Counter()  # in a row
        self._edit_causes: dict[Key, str] = {}
        self._known: set[Key] = set()
        self._dispatcher: asyncio.Task[None] | None = None

    @contextlib.asynccontextmanager
    async def running(self, reconcile: Reconcile, grace: float = 0) -> AsyncIterator[None]:
        """Works on the queue. When the block ends, active runs get `grace` seconds to finish, and are then killed."""
        dispatcher = self._dispatcher = asyncio.create_task(self._dispatch(reconcile))
        try:
            yield
            dispatcher.cancel()
            if self.active and grace:
                log.info("Waiting up to %gs for %d run(s) to finish", grace, len(self.active))
                await asyncio.wait(self.active.values(), timeout=grace)
        finally:
            self.halt()
            await asyncio.wait([dispatcher, *self.active.values()])

    def enqueue(self, key: Key, priority: Priority, cause: str) -> None:
        """Queues a resource that has itself changed. The log gives this cause, even if it was queued for another."""
        self.queue.add(key, priority, cause)
        if priority is Priority.CHANGE:
            self._edit_causes.setdefault(key, cause)

    def enqueue_related(self, key: Key, cause: str) -> None:
        """Queues a resource because something else changed. If its last run failed, it gets a retry's priority."""
        self.queue.add(key, Priority.RETRY if key in self._failures else Priority.CHANGE, cause)

    def enqueue_all(self, cause: str) -> None:
        for key in self._known:
            self.queue.add(key, Priority.PERIODIC, cause)

    def is_running(self, key: Key) -> bool:
        return key in self._started_at

    def cancel_run(self, key: Key) -> None:
        """Kills the resource's run, if it has one."""
        if (task := self.active.get(key)) and not task.cancelling():
            task.cancel()

    def halt(self) -> None:
        """Kills every run, and starts no other."""
        for key in self.active:
            self.cancel_run(key)
        if self._dispatcher:
            self._dispatcher.cancel()

    def stuck_run(self) -> Key | None:
        """A resource whose run is long past its deadline and still not dead. Only a restart frees its worker."""
        for key, started in self._started_at.items():
            if (deadline := self.watches[key.kind].deadline) and time.monotonic() > started + deadline + _KILL_TIMEOUT:
                return key
        return None

    def _has_room(self, key: Key) -> bool:
        limit = self.limits.get(key.kind.full_name)
        return not limit or sum(other.kind.full_name == key.kind.full_name for other in self.active) < limit

    async def _dispatch(self, reconcile: Reconcile) -> None:
        """Each run takes one permit of both semaphores. A slow run returns its regular one early."""
        loop, options = asyncio.get_running_loop(), self._options
        any_worker = asyncio.Semaphore(options.workers + options.spare_workers)
        regular_worker = asyncio.Semaphore(options.workers)

        def start(key: Key, item: QueueItem) -> None:
            release_regular = functools.cache(regular_worker.release)  # only once: by the timer, or at the end
            timer = loop.call_later(_SLOW_RUN, release_regular)

            def finish(task: asyncio.Task[None]) -> None:
                timer.cancel()
                release_regular()
                any_worker.release()
                del self.active[key]
                self._started_at.pop(key, None)
                self.queue.done(key)
                if not task.cancelled() and (error := task.exception()):  # it may have set no timer for the next run
                    log.error("%s: the result of the run could not be handled", key, exc_info=error)
                    self.queue.add_after(key, *requeue.retry(requeue.NOT_READY_PERIOD))

            self.active[key] = asyncio.create_task(self._work(reconcile, key, item))
            self.active[key].add_done_callback(finish)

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

        await aio.supervised("Dispatching runs", dispatch)

    async def _work(self, reconcile: Reconcile, key: Key, item: QueueItem) -> None:
        started = self._started_at[key] = time.monotonic()
        watch, waited = self.watches[key.kind], started - item.since
        logs.enter_run(key)
        metrics.QUEUE_SECONDS.labels(item.priority.name.lower()).observe(waited)
        edit_cause = self._edit_causes.pop(key, None)
        cause = edit_cause or item.cause
        self._known.add(key)
        log.debug("%s: starting, for %s", key, cause)
        result: results.Result
        try:
            result = await reconcile(watch, key, cause, bool(edit_cause))
        except asyncio.CancelledError:
            log.debug("%s: the run was cancelled", key)
            raise
        except Exception as error:  # whatever it is, the other resources go on and this one is retried
            result = error
        del self._started_at[key]
        has_timer = self._set_timer(watch, key, result)
        if results.is_last(result):
            self._known.discard(key)
        finished = results.Finished(key, watch, result, cause, waited, time.monotonic() - started, has_timer)
        for listener in self.listeners:
            listener(finished)

    def _set_timer(self, watch: Watch, key: Key, result: results.Result) -> bool:
        """Sets the timer for the resource's next run, and returns whether there is one."""
        if results.has_failed(result):
            self._failures[key] += 1
        else:
            del self._failures[key]
        checks = results.checks_of(result)
        period = watch.period(self._options.reconcile_period, has_checks=bool(checks and checks.is_all_watched))
        if timer := requeue.after(result, self._failures[key], period):
            self.queue.add_after(key, *timer)
        return bool(timer)
