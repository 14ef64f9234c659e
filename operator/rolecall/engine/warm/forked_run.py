"""The operator's side of a run that the server has forked: reads its events and its exit code."""

import codecs
import contextlib
import os
import select
import signal
import socket
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from ansible_runner.utils import OutputEventFilter

from rolecall.engine.output import OutputLimiter

_GATHER_MS, _IDLE_MS = 100, 200
_CHUNK, _MUCH_OUTPUT = 2**16, 2**15


@dataclass(frozen=True)
class ForkedRun:
    """The operator's ends of the descriptors in protocol.py, and the PID of the run's supervisor."""

    terminal: int
    output: socket.socket
    channel: socket.socket
    pid: int

    def follow(
        self, limiter: OutputLimiter, on_event: Callable[[dict[str, Any]], None], must_kill: Callable[[], bool]
    ) -> int | None:
        """Passes on the events until the run ends. Returns the exit code, or None if the supervisor was killed."""

        def forward(event: dict[str, Any]) -> None:
            if "uuid" in event:  # the parser also reports the gaps between events
                on_event(event)

        parser = OutputEventFilter(None, forward, suppress_ansible_output=True)
        with self.output, self.channel:
            try:
                for text in codecs.iterdecode(self._chunks(must_kill), "utf-8", "replace"):
                    parser.write(limiter.limit_text(text))
                parser.close()
            finally:
                os.close(self.terminal)  # sends SIGHUP to the supervisor, which kills the run if it is still going
                code = self.channel.recv(16)
        return int(code) if code else None

    def _chunks(self, must_kill: Callable[[], bool]) -> Iterator[bytes]:
        """Yields the output until the supervisor has answered or died, and nothing is left to read."""
        end, anything, chunk = select.poll(), select.poll(), b""
        end.register(self.channel, select.POLLIN)
        for each in (self.channel, self.output):
            anything.register(each, select.POLLIN)
        self.output.setblocking(False)
        while True:
            # Let events gather, since waking up costs more than reading them, unless the run prints much.
            has_ended = end.poll(_GATHER_MS if len(chunk) < _MUCH_OUTPUT else 0)
            anything.poll(_IDLE_MS)
            try:
                chunk = self.output.recv(_CHUNK)
            except BlockingIOError:
                chunk = b""
            if has_ended and not chunk:
                return
            yield chunk
            if must_kill():
                with contextlib.suppress(ProcessLookupError):
                    os.kill(self.pid, signal.SIGKILL)
                return
