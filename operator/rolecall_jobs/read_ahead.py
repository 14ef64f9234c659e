"""Reads a stream in a second thread, so that fetching its data overlaps with hashing and storing it."""

import contextlib
import queue
import threading
from collections.abc import Generator, Iterable

from rolecall_jobs.storage import CHUNK

_BLOCKS_AHEAD = 8


def blocks(chunks: Iterable[bytes]) -> Generator[bytes, None, None]:
    """Yields the same data in blocks of about CHUNK bytes, and raises whatever reading it raises.

    A caller that stops early does not wait for the thread, which may be waiting for a silent server.
    """
    ready: queue.Queue[bytes | BaseException | None] = queue.Queue(_BLOCKS_AHEAD)
    is_wanted = True

    def read() -> None:
        try:
            for block in _joined(chunks):
                ready.put(block)
                if not is_wanted:
                    return
            ready.put(None)
        except BaseException as error:
            ready.put(error)

    threading.Thread(target=read, daemon=True).start()
    try:
        while (item := ready.get()) is not None:
            if isinstance(item, BaseException):
                raise item
            yield item
    finally:
        is_wanted = False
        with contextlib.suppress(queue.Empty):  # makes room for the thread's last block, so that it can end
            ready.get_nowait()


def _joined(chunks: Iterable[bytes]) -> Generator[bytes, None, None]:
    """Joins small chunks, because handing each to another thread would cost more than it saves."""
    parts: list[bytes] = []
    size = 0
    for chunk in chunks:
        parts.append(chunk)
        if (size := size + len(chunk)) >= CHUNK:
            yield b"".join(parts)
            parts, size = [], 0
    if size:
        yield b"".join(parts)
