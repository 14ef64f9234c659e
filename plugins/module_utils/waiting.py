"""Waits for servers: for many at once, or for a condition on one."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

MAX_THREADS = 32
THREAD_STACK_BYTES = 2**20  # The default of 8 MiB counts in full against the memory limit of a run's process.
POLL_SECONDS = 0.05

Item = TypeVar("Item")
Result = TypeVar("Result")


def concurrently(action: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    threading.stack_size(THREAD_STACK_BYTES)
    with ThreadPoolExecutor(MAX_THREADS) as pool:
        return list(pool.map(action, items))


def wait_until(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() >= deadline:
            return False
        time.sleep(POLL_SECONDS)
    return True
