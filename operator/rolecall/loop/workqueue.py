"""The one queue that all triggers go through. It holds at most one entry and one timer for each resource."""

import asyncio
import enum
import random
import time
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)

_FIRST_BACKOFF = 1.0
_LONGEST_BACKOFF = 300.0
_MOST_PASSED_OVER = 8  # so that a steady stream of edits cannot starve a later lane


class Lane(enum.IntEnum):
    """In order of service."""

    CHANGE = 0
    RETRY = 1
    PERIODIC = 2


@dataclass(frozen=True)
class Ticket:
    lane: Lane
    cause: str
    since: float = field(default_factory=time.monotonic)


def backoff(failures: int) -> float:
    """Seconds until the retry that follows this many failures in a row."""
    delay = min(_FIRST_BACKOFF * 2.0 ** min(failures - 1, 20), _LONGEST_BACKOFF)
    return delay * random.uniform(0.8, 1.0)


class WorkQueue(Generic[K]):
    def __init__(self, workers: int, has_room: Callable[[K], bool] = lambda _: True) -> None:
        """`has_room` may change its answer only when a resource is taken or done."""
        self._has_room = has_room
        # A broken resource may hang until its deadline, again and again. Keep one worker for the others.
        self._most_retries = max(1, workers - 1)
        self._lanes: dict[Lane, dict[K, Ticket]] = {lane: {} for lane in Lane}
        self._passed_over = dict.fromkeys(Lane, 0)
        self._running: dict[K, Lane] = {}
        self._timers: dict[K, asyncio.TimerHandle] = {}
        self._changed = asyncio.Event()

    def __len__(self) -> int:
        return sum(map(len, self._lanes.values()))

    def __iter__(self) -> Iterator[K]:
        return (key for waiting in self._lanes.values() for key in waiting)

    def add(self, key: K, lane: Lane, cause: str) -> None:
        """Merges with an entry that is already waiting; the earlier lane wins."""
        for other, waiting in self._lanes.items():
            if key in waiting:
                if other <= lane:
                    return
                del waiting[key]
        self._lanes[lane][key] = Ticket(lane, cause)
        self._changed.set()

    def add_after(self, key: K, delay: float, lane: Lane, cause: str) -> None:
        """The timer is dropped if the resource runs before then: that run decides what comes next."""
        self.cancel_timer(key)
        self._timers[key] = asyncio.get_running_loop().call_later(delay, self.add, key, lane, cause)

    def cancel_timer(self, key: K) -> None:
        if timer := self._timers.pop(key, None):
            timer.cancel()

    async def take(self) -> tuple[K, Ticket]:
        """The next resource that is not running. Call `done` afterwards."""
        while not (ready := self._next_in_each_lane()):
            self._changed.clear()
            await self._changed.wait()
        chosen = next((lane for lane in ready if self._passed_over[lane] >= _MOST_PASSED_OVER), min(ready))
        for lane in Lane:
            self._passed_over[lane] = self._passed_over[lane] + 1 if lane in ready and lane != chosen else 0
        key = ready[chosen]
        self._running[key] = chosen
        self.cancel_timer(key)
        return key, self._lanes[chosen].pop(key)

    def done(self, key: K) -> None:
        del self._running[key]
        self._changed.set()

    def _next_in_each_lane(self) -> dict[Lane, K]:
        retries = sum(lane is Lane.RETRY for lane in self._running.values())
        ready = {}
        for lane, waiting in self._lanes.items():
            key = next((key for key in waiting if key not in self._running and self._has_room(key)), None)
            if key is not None and (lane is not Lane.RETRY or retries < self._most_retries):
                ready[lane] = key
        return ready
