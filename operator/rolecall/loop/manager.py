"""Connects the parts of the loop. Start reading here.

informer -> workqueue -> controller -> reconciler -> executor (runs the role) -> status write
                ^                                       |
                +-------------- dependents <------------+  objects that the run read or wrote
                +-------------- checks <----------------+  module calls that the run left
"""

import asyncio
import contextlib
import functools
from collections.abc import AsyncIterator, Callable, Sequence

from rolecall.config.watch import Watch
from rolecall.kube.client import Client
from rolecall.kube.objects import Key
from rolecall.loop import monitoring, results, runtime
from rolecall.loop.checks import Checker
from rolecall.loop.controller import Controller
from rolecall.loop.dependents.router import Router
from rolecall.loop.informer import Informer
from rolecall.loop.options import Options
from rolecall.loop.predicates import Predicates
from rolecall.loop.reconciler import Reconciler
from rolecall.loop.rollout_limiter import RolloutLimiter
from rolecall.overlay.manager import OverlayManager
from rolecall.status.run_log import RunLogs
from rolecall.util import aio


class Manager:
    """One life of the loop. The operator makes a new one each time that it becomes the leader."""

    def __init__(
        self,
        client: Client,
        watches: Sequence[Watch],
        options: Options,
        on_result: Callable[[Key, results.Result], None] | None = None,
        on_touch: Callable[[Key], None] | None = None,
    ) -> None:
        """`on_result` is called after each reconcile, and `on_touch` for each object that a run reads or writes."""
        self._client, self._watches, self._options, self._on_result = client, watches, options, on_result
        self.controller = Controller(watches, options)
        self._dependents = Router(client, options.namespaces, self.controller.enqueue_related, on_touch)
        self._rollouts = RolloutLimiter(options.max_rolling, self.controller.enqueue_related)
        self._overlay: OverlayManager | None = None

    @contextlib.asynccontextmanager
    async def running(self, grace: float = 0) -> AsyncIterator[None]:
        """Reconciles what is queued. When the block ends, active runs get `grace` seconds to finish."""
        controller, rollouts = self.controller, self._rollouts
        with monitoring.gauges(controller, rollouts, self._watches, self._options.workers):
            async with runtime.start_executor(
                self._client, self._watches, self._options, self._dependents, rollouts.has_turn
            ) as executor:
                self._overlay = executor.overlay
                reconciler = Reconciler(self._client, executor, RunLogs(self._client))
                processes = executor.engine.new_check_processes()
                checker = Checker(self._client, executor.proxy, processes, controller.enqueue_related)
                finish = functools.partial(self._finish, reconciler)
                controller.listeners = [rollouts.record, monitoring.record, checker.record, finish]
                async with (
                    contextlib.aclosing(checker),
                    self._following(executor.overlay),
                    controller.running(functools.partial(_reconcile, reconciler, checker), grace),
                ):
                    yield

    async def watch(self, accepts: Callable[[Key], bool] = lambda _: True) -> None:
        """Queues each resource that changes, until it is cancelled. `rolecall converge` fills the queue itself."""
        predicates = Predicates(labels_matter=lambda: bool(self._overlay and self._overlay.has_canaries))
        namespaces = list(self._options.namespaces)
        await Informer(self._client, self.controller, self._watches, namespaces, predicates, accepts).run()

    @contextlib.asynccontextmanager
    async def _following(self, overlay: OverlayManager) -> AsyncIterator[None]:
        """Runs every resource again when the overlay brings new roles."""
        on_change = functools.partial(self.controller.enqueue_all, "a change to the overlay")
        task = asyncio.create_task(aio.supervised("Following the overlay", lambda: overlay.follow(on_change)))
        try:
            yield
        finally:
            await aio.cancel(task)

    def _finish(self, reconciler: Reconciler, finished: results.Finished) -> None:
        """Drops the state of a resource that needs no more runs, and passes the result on."""
        key, result = finished.key, finished.result
        if results.is_last(result) or result is results.SKIPPED_PAUSED:
            self._dependents.forget(key)
        if results.is_last(result):
            reconciler.forget(finished.watch, key)
        if self._on_result:
            self._on_result(key, result)


async def _reconcile(
    reconciler: Reconciler, checker: Checker, watch: Watch, key: Key, cause: str, was_edited: bool
) -> results.Ran | results.Skipped:
    checker.stop(key)  # they would see the run's own changes
    return await reconciler.reconcile(watch, key, cause, was_edited)
