"""Ends asyncio tasks whose results no longer matter."""

import asyncio
from typing import Any


async def outlast(*futures: asyncio.Future[Any]) -> None:
    """Waits for them. What they raise is dropped, where asyncio would log it as a traceback much later."""
    for future in futures:
        future.add_done_callback(lambda ended: ended.cancelled() or ended.exception())
    await asyncio.wait(futures)


async def cancel(*tasks: asyncio.Task[Any]) -> None:
    for task in tasks:
        task.cancel()
    await outlast(*tasks)
