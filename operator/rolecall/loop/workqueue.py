"""The queue of resources that need a run. It holds at most one entry and one timer for each resource."""

import asyncio
import enum
import time
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)

_MOST_SKIPS = 8  # so that a steady stream of edits cannot starve a lower priority


class Priority(enum.IntEnum):
    """The lowest number is served first."""

    CHANGE = 0
    RETRY = 1
    PERIODIC = 2


@dataclass(frozen=True)
class QueueItem:
    priority: Priority
    cause: str
    since: float = field(default_factory=time.monotonic)


class WorkQueue(Generic[K]):
    def __init__(self, workers: int, has_room: Callable[[K], bool] = lambda _: True) -> None:
        """`has_room` says whether a resource may run now. Its answer may change only in `take` and `done`."""
        self._has_room = has_room
        # A broken resource may hang until its deadline, again and again. Keep one worker for the others.
        self._most_retries = max(1, workers - 1)
        self._waiting: dict[Priority, dict[K, QueueItem]] = {priority: {} for priority in Priority}
        self._skips = dict.fromkeys(Priority, 0)
        self._running: dict[K, Priority] = {}
        self._timers: dict[K, asyncio.TimerHandle] = {}
        self._changed = asyncio.Event()

    def __len__(self) -> int:
        return sum(map(len, self._waiting.values()))

    def __iter__(self) -> Iterator[K]:
        return (key for waiting in self._waiting.values() for key in waiting)

    def add(self, key: K, priority: Priority, cause: str) -> None:
        """Merges with an entry that is already waiting; the more urgent priority wins."""
        for other, waiting in self._waiting.items():
            if key in waiting:
                if other <= priority:
                    return
                del waiting[key]
        self._waiting[priority][key] = QueueItem(priority, cause)
        self._changed.set()

    def add_after(self, key: K, delay: float, priority: Priority, cause: str) -> None:
        """Adds the resource later. The timer is dropped if it runs before then, since that run sets the next timer."""
        self.cancel_timer(key)
        self._timers[key] = asyncio.get_running_loop().call_later(delay, self.add, key, priority, cause)

    def cancel_timer(self, key: K) -> None:
        if timer := self._timers.pop(key, None):
            timer.cancel()

    async def take(self) -> tuple[K, QueueItem]:
        """Waits for the next resource that is not already running. Call `done` after its run."""
        while not (ready := self._next_by_priority()):
            self._changed.clear()
            await self._changed.wait()
        chosen = next((priority for priority in ready if self._skips[priority] >= _MOST_SKIPS), min(ready))
        for priority in Priority:
            self._skips[priority] = self._skips[priority] + 1 if priority in ready and priority != chosen else 0
        key = ready[chosen]
        self._running[key] = chosen
        self.cancel_timer(key)
        return key, self._waiting[chosen].pop(key)

    def done(self, key: K) -> None:
        del self._running[key]
        self._changed.set()

    def _next_by_priority(self) -> dict[Priority, K]:
        retries = sum(priority is Priority.RETRY for priority in self._running.values())
        ready = {}
        for priority, waiting in self._waiting.items():
            key = next((key for key in waiting if key not in self._running and self._has_room(key)), None)
            if key is not None and (priority is not Priority.RETRY or retries < self._most_retries):
                ready[priority] = key
        return ready
