"""Writes the replies of a check process, from any of its threads and forks."""

import json
import os
import select

from rolecall.engine.checks.check import Difference

_TOO_LONG = "(left out for its length)"


class Replies:
    def __init__(self, pipe: int) -> None:
        self._pipe = pipe

    def send_ready(self) -> None:
        os.write(self._pipe, b"ready\n")

    def send(self, number: int, found: Difference | None) -> None:
        """A short write to a pipe is never mixed with another. A long text is not cut: half a secret is not masked."""
        line = json.dumps([number, found])
        if found and len(line) >= select.PIPE_BUF:
            line = json.dumps([number, [text if len(json.dumps(text)) < 200 else _TOO_LONG for text in found]])
        os.write(self._pipe, f"{line}\n".encode())
