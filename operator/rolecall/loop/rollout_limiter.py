"""Limits how many resources do disruptive work at once. A role asks for a turn in its report, and is woken with it."""

import time
from collections.abc import Callable

from rolecall.kube.objects import Key

LONGEST_TURN = 1800.0  # seconds, while another waits


class Turns:
    def __init__(self, most: int, wake: Callable[[Key, str], None]) -> None:
        """With `most` 0, everyone has a turn."""
        self._most, self._wake = most, wake
        self.holders: dict[Key, float] = {}  # since when
        self.waiting: dict[Key, None] = {}  # in order of arrival

    def has_one(self, key: Key) -> bool:
        return not self._most or key in self.holders

    def update(self, key: Key, wanted: bool) -> None:
        if not wanted:
            self.holders.pop(key, None)
            self.waiting.pop(key, None)
        elif not self.has_one(key):
            self.waiting[key] = None
        # Those that wait keep asking, so this does not depend on what the holders do.
        for holder, since in list(self.holders.items()):
            if self.waiting and time.monotonic() > since + LONGEST_TURN:
                del self.holders[holder]
        while self.waiting and len(self.holders) < self._most:
            first = next(iter(self.waiting))
            del self.waiting[first]
            self.holders[first] = time.monotonic()
            self._wake(first, "its turn")
