"""Limits how many resources restart their pods at once (`--max-rolling`).

A role asks for a turn with `wants_turn` in its report. When it gets one, it is queued, and runs with `rolecall_turn`.
"""

import time
from collections.abc import Callable

from rolecall.kube.objects import Key
from rolecall.loop import results

LONGEST_TURN = 1800.0  # seconds, if another resource is waiting


class RolloutLimiter:
    def __init__(self, limit: int, enqueue: Callable[[Key, str], None]) -> None:
        """With `limit` 0, every resource always has a turn."""
        self._limit, self._enqueue = limit, enqueue
        self.holders: dict[Key, float] = {}  # since when
        self.waiting: dict[Key, None] = {}  # in order of arrival

    def has_turn(self, key: Key) -> bool:
        return not self._limit or key in self.holders

    def record(self, finished: results.Finished) -> None:
        """A stalled or skipped resource gives its turn up, so that it blocks no other.

        A failed run may not have reached its report, so the resource keeps the turn or the place that it had.
        """
        result = finished.result
        if isinstance(result, results.Skipped) or (isinstance(result, results.Ran) and result.verdict.stalled):
            self.update(finished.key, wanted=False)
        elif isinstance(result, results.Ran) and not result.outcome.failure:
            self.update(finished.key, result.outcome.report.wants_turn)

    def update(self, key: Key, wanted: bool) -> None:
        if not wanted:
            self.holders.pop(key, None)
            self.waiting.pop(key, None)
        elif not self.has_turn(key):
            self.waiting[key] = None
        # Waiting resources keep running and asking, so a turn expires even if its holder never runs again.
        for holder, since in list(self.holders.items()):
            if self.waiting and time.monotonic() > since + LONGEST_TURN:
                del self.holders[holder]
        while self.waiting and len(self.holders) < self._limit:
            first = next(iter(self.waiting))
            del self.waiting[first]
            self.holders[first] = time.monotonic()
            self._enqueue(first, "its turn")
