"""Makes each call in a thread, by taking the next value of the module's generator `check_answers`.

The generator keeps its connections between calls. A fork and a TLS handshake would cost many times the call itself.
"""

import contextlib
import json
import os
import threading
import time
from collections.abc import Generator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from rolecall.engine.checks.check import Check, Difference, difference
from rolecall.engine.checks.loading import Answers
from rolecall.engine.checks.replies import Replies

_MOST_THREADS = 10_000  # one is started only when all others are busy, so that a call that hangs delays no other
_STACK_BYTES = 2**19
_RECONNECT_AFTER = 600.0  # an old connection would hide that new ones are refused
_QUICK_FAILURE = 1.0


@dataclass
class _Repeated:
    check: Check
    lock: threading.Lock = field(default_factory=threading.Lock)
    generator: Generator[Mapping[str, Any], None, None] | None = None
    started: float = 0
    is_dropped: bool = False

    def disconnect(self) -> None:
        generator, self.generator = self.generator, None
        if generator:
            with contextlib.suppress(Exception):
                generator.close()


class Threads:
    def __init__(self, answers: Answers, replies: Replies) -> None:
        threading.stack_size(_STACK_BYTES)
        self._answers, self._replies = answers, replies
        self._pool = ThreadPoolExecutor(_MOST_THREADS)
        self._checks: dict[int, _Repeated] = {}

    def add(self, number: int, check: Check) -> None:
        self._checks[number] = _Repeated(check)

    def call(self, number: int) -> None:
        self._pool.submit(self._call, number, self._checks[number])

    def drop(self, number: int) -> None:
        """A thread cannot be killed, so a call that is under way runs until its own time-out."""
        self._pool.submit(_end, self._checks.pop(number))

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)

    def _call(self, number: int, repeated: _Repeated) -> None:
        with repeated.lock:
            if repeated.is_dropped:
                return
            try:
                result = self._next_result(repeated)
                # The run saw the result as JSON, in which a tuple is a list and every key is text.
                found = difference(repeated.check, result) and difference(
                    repeated.check, json.loads(json.dumps(result))
                )
            except Exception as error:
                found = Difference(failure=str(error) or type(error).__name__)
        self._replies.send(number, found)

    def _next_result(self, repeated: _Repeated) -> Mapping[str, Any]:
        """Starts the generator again if it ends or fails at once, as when a server has closed an idle connection."""
        now, check = time.monotonic(), repeated.check
        if repeated.generator and now - repeated.started < _RECONNECT_AFTER:
            try:
                return next(repeated.generator)
            except Exception:
                if time.monotonic() - now > _QUICK_FAILURE:
                    raise
        repeated.disconnect()
        repeated.generator, repeated.started = self._answers(check.args, {**os.environ, **check.environment}), now
        return next(repeated.generator)


def _end(repeated: _Repeated) -> None:
    with repeated.lock:
        repeated.is_dropped = True
        repeated.disconnect()
