"""The real reconcile loop for one namespace. It runs in this process, so it can be restarted within a second."""

import asyncio
import dataclasses
from collections import Counter
from collections.abc import Callable, Sequence

from rolecall.config.watch import Watch
from rolecall.kube.client import Client
from rolecall.kube.objects import Key
from rolecall.loop import results
from rolecall.loop.controller import Controller
from rolecall.loop.manager import Manager
from rolecall.loop.options import Options
from rolecall.loop.workqueue import Priority
from rolecall.util import aio

_MAX_BACKOFF_SECONDS = 3.0


class OperatorUnderTest:
    """After a restart it remembers nothing. Only the warm Ansible engine is kept."""

    def __init__(
        self,
        client: Client,
        watches: Sequence[Watch],
        options: Options,
        subject: Key,
        on_result: Callable[[Key, results.Result], bool],
    ) -> None:
        """`on_result` is called after each run, and returns whether the drill injected a fault into it."""
        self._client, self._watches, self._subject, self._on_result = client, watches, subject, on_result
        self._options = dataclasses.replace(options, workers=2)
        self._controller: Controller | None = None
        self._task: asyncio.Task[None] | None = None
        self._restart_task: asyncio.Task[None] | None = None
        self._stale_runs: Counter[Key] = Counter()  # 1 if the result of the current run must be discarded
        self.last: dict[Key, results.Result | None] = {}  # None while a result is awaited

    def start(self) -> None:
        if not self._task:
            manager = Manager(self._client, self._watches, self._options, self._handle_result)
            self._controller = manager.controller
            self.last, self._stale_runs = dict.fromkeys(self.last), Counter()
            self._task = asyncio.create_task(self._run(manager))

    async def stop(self) -> None:
        if self._restart_task:
            await aio.wait_ignoring_errors(self._restart_task)
        await self._stop()

    def kill(self) -> None:
        """Halts the operator at once, and starts a new one in the background."""

        async def restart() -> None:
            await self._stop()
            self._restart_task = None
            self.start()

        if self._controller and not self._restart_task:
            self._controller.halt()
            self.last = dict.fromkeys(self.last)
            self._restart_task = asyncio.create_task(restart())

    def raise_if_crashed(self) -> None:
        """Raises the exception that ended the loop, if there was one."""
        if self._task and self._task.done() and not self._task.cancelled():
            self._task.result()

    def discard_result(self, key: Key) -> None:
        """Forgets the resource's last result. Only a run that starts after this call sets a new one."""
        self.last[key] = None
        self._stale_runs[key] = int(bool(self._controller and self._controller.is_running(key)))

    def enqueue(self, key: Key) -> None:
        """Queues a reconcile, as the end of its period would."""
        self.discard_result(key)
        if self._controller and key.kind in self._controller.watches:  # otherwise startup reconciles it
            self._controller.queue.add(key, Priority.PERIODIC, "the drill's check")

    def _belongs_to_case(self, key: Key) -> bool:
        """A cluster-scoped kind may have other people's resources, which the drill must not reconcile."""
        return bool(key.namespace) or key == self._subject or key in self.last

    async def _run(self, manager: Manager) -> None:
        async def forget_deleted() -> None:
            """Drops resources that were deleted while the operator was down, because no watch event reports those."""
            for key in list(self.last):
                if not await self._client.get(key.path, metadata_only=True):
                    self.last.pop(key, None)

        forgetting = asyncio.create_task(forget_deleted())
        try:
            async with manager.running():
                await manager.watch(self._belongs_to_case)
        finally:
            await aio.cancel(forgetting)

    async def _stop(self) -> None:
        if self._controller and self._task:
            self._controller.halt()
            await aio.cancel(self._task)
        self._controller = self._task = None

    def _handle_result(self, key: Key, result: results.Result) -> None:
        assert self._controller
        was_faulted = self._on_result(key, result)
        if results.has_failed(result):  # the normal backoff after each injected fault would take too long
            delay = 0 if was_faulted else _MAX_BACKOFF_SECONDS
            self._controller.queue.add_after(key, delay, Priority.RETRY, "a retry")
        if self._stale_runs.pop(key, 0):
            self._controller.queue.add(key, Priority.PERIODIC, "the drill's check")
        elif result is results.SKIPPED_GONE:
            self.last.pop(key, None)
        else:
            self.last[key] = result
