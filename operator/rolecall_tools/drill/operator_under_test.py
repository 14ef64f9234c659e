"""The real loop on one namespace, in this process, so that it can be killed and started again within a second."""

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

_LONGEST_BACKOFF = 3.0


class Operator:
    """Each life starts with no memory of the last, but for the engine's loaded code."""

    def __init__(
        self,
        client: Client,
        watches: Sequence[Watch],
        options: Options,
        subject: Key,
        on_result: Callable[[Key, results.Result], bool],
    ) -> None:
        """`on_result` says whether a fault of the drill has touched that run."""
        self._client, self._watches, self._subject, self._on_result = client, watches, subject, on_result
        self._options = dataclasses.replace(options, workers=2)
        self._controller: Controller | None = None
        self._life: asyncio.Task[None] | None = None
        self._rebirth: asyncio.Task[None] | None = None
        self._owed: Counter[Key] = Counter()  # runs that must end before the last one counts
        self.last: dict[Key, results.Result | None] = {}

    def start(self) -> None:
        if not self._life:
            manager = Manager(self._client, self._watches, self._options, self._note)
            self._controller = manager.controller
            self.last, self._owed = dict.fromkeys(self.last), Counter()
            self._life = asyncio.create_task(self._live(manager))

    async def stop(self) -> None:
        if self._rebirth:
            await aio.wait_ignoring_errors(self._rebirth)
        await self._die()

    def kill(self) -> None:
        """At once, and another takes its place."""

        async def rebirth() -> None:
            await self._die()
            self._rebirth = None
            self.start()

        if self._controller and not self._rebirth:
            self._controller.halt()
            self.last = dict.fromkeys(self.last)
            self._rebirth = asyncio.create_task(rebirth())

    def check(self) -> None:
        """Raises what has ended the loop, if anything has."""
        if self._life and self._life.done() and not self._life.cancelled():
            self._life.result()

    def expect(self, key: Key) -> None:
        """Only a run that starts from now on says how it is."""
        self.last[key] = None
        self._owed[key] = int(bool(self._controller and self._controller.is_running(key)))

    def ask(self, key: Key) -> None:
        """As a periodic check would."""
        self.expect(key)
        if self._controller and key.kind in self._controller.watches:  # else its start will run them all
            self._controller.queue.add(key, Priority.PERIODIC, "the drill's check")

    def _is_ours(self, key: Key) -> bool:
        """A cluster-scoped kind may have other people's resources, which the drill must not run."""
        return bool(key.namespace) or key == self._subject or key in self.last

    async def _live(self, manager: Manager) -> None:
        async def call_the_roll() -> None:
            """No watch would tell of one that went while there was no operator."""
            for key in list(self.last):
                if not await self._client.get(key.path, metadata_only=True):
                    self.last.pop(key, None)

        calling = asyncio.create_task(call_the_roll())
        try:
            async with manager.running():
                await manager.watch(self._is_ours)
        finally:
            await aio.cancel(calling)

    async def _die(self) -> None:
        if self._controller and self._life:
            self._controller.halt()
            await aio.cancel(self._life)
        self._controller = self._life = None

    def _note(self, key: Key, result: results.Result) -> None:
        assert self._controller
        was_disturbed = self._on_result(key, result)
        if results.has_failed(result):  # backing off from the drill's own faults would take all its time
            delay = 0 if was_disturbed else _LONGEST_BACKOFF
            self._controller.queue.add_after(key, delay, Priority.RETRY, "a retry")
        if self._owed.pop(key, 0):
            self._controller.queue.add(key, Priority.PERIODIC, "the drill's check")
        elif result is results.SKIPPED_GONE:
            self.last.pop(key, None)
        else:
            self.last[key] = result
