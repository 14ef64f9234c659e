"""Keeps long-lived asyncio tasks running, and ends those whose results no longer matter."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from typing import Any

log = logging.getLogger(__name__)

_FIRST_PAUSE, _LONGEST_PAUSE = 1.0, 30.0


async def supervised(name: str, work: Callable[[], Awaitable[None]]) -> None:
    """Awaits `work` until it returns or is cancelled. After any error, logs it and starts `work` again.

    asyncio says nothing when a task dies, so the operator would look healthy while part of it has stopped.
    """
    pause = _FIRST_PAUSE
    while True:
        started = time.monotonic()
        try:
            return await work()
        except Exception:
            if time.monotonic() - started > _LONGEST_PAUSE:
                pause = _FIRST_PAUSE
            log.exception("%s failed, and starts again in %gs", name, pause)
        await asyncio.sleep(pause)
        pause = min(pause * 2, _LONGEST_PAUSE)


async def wait_ignoring_errors(*futures: asyncio.Future[Any]) -> None:
    """Waits for the futures and drops their exceptions, which asyncio would otherwise log as tracebacks later."""
    for future in futures:
        future.add_done_callback(lambda ended: ended.cancelled() or ended.exception())
    await asyncio.wait(futures)


async def cancel(*tasks: asyncio.Task[Any]) -> None:
    for task in tasks:
        task.cancel()
    await wait_ignoring_errors(*tasks)
