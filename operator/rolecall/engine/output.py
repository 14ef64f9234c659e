"""Bounds what ansible-runner holds of a run's output.

It keeps all that was printed since the last event, and pexpect keeps all that was printed at all, to look for prompts.
"""

import re
import threading
from typing import Any

from rolecall.config import limits
from rolecall.engine.job import Intake

_MARK = "\x1b[K"  # around the data of each event in the stream
_LONGEST_PIECE = 4 * 2**20
_MOST_PIECES = 4
_LONGEST_NAME = 2**12
_RESULT_LINE = re.compile(r"^(?:ok|changed|skipping|failed|fatal): \[", re.MULTILINE)


class Output:
    """Stands between the process and ansible-runner's parser, and drops the middle of what is too long."""

    def __init__(self, intake: Intake, stop: threading.Event) -> None:
        self._intake, self._stop = intake, stop
        self._pending, self._allowed = 0, _LONGEST_PIECE
        self._tail = ""
        self.exceeded = ""

    def attach(self, child: Any) -> Any:
        """`child` is what pexpect has spawned."""
        read = child.read_nonblocking

        def read_nonblocking(*arguments: Any, **options: Any) -> str:
            parser, child.logfile_read = child.logfile_read, None
            try:
                text = read(*arguments, **options)
            finally:
                child.logfile_read = parser
            if kept := self._kept(text):
                self._intake.total += len(kept)
                parser.write(kept)
            return ""  # no prompt is expected

        child.read_nonblocking = read_nonblocking
        return child

    def note(self, event: dict[str, Any]) -> None:
        """Called for each event. A text that is too long is left out whole, as half a secret would escape the mask."""
        self._pending, self._allowed = 0, _LONGEST_PIECE
        data = event.get("event_data") or {}
        if isinstance(data.get("res"), dict) and "censored" in data["res"]:
            event["stdout"] = _from_the_result_on(event.get("stdout") or "")
        for holder, name, most in ((event, "stdout", limits.LONGEST_OUTPUT), (data, "task", _LONGEST_NAME)):
            if isinstance(holder.get(name), str) and len(holder[name]) > most:
                holder[name] = f"(more than {most // 2**10} KiB of text is left out)"
        if isinstance(data.get("res"), dict):  # with stock Ansible it comes in a file, and not in the stream
            self._intake.add(str(data["res"]).encode(errors="replace"))

    def _kept(self, text: str) -> str:
        if self._pending > self._allowed:
            text, self._tail = self._tail + text, text[-len(_MARK) :]
            if _MARK not in text:
                return ""
            if self._allowed >= _MOST_PIECES * _LONGEST_PIECE:
                self.exceeded = f"it printed more than {self._allowed // 2**20} MiB in one piece"
                self._stop.set()
                return ""
            text, self._tail = text[text.index(_MARK) :], ""
            self._allowed += _LONGEST_PIECE
        self._pending += len(text)
        return text


def _from_the_result_on(printed: str) -> str:
    """Since 2.19, Ansible prints a task's error above its result, and does so under `no_log` too."""
    starts = [found.start() for found in _RESULT_LINE.finditer(printed)]
    return printed[starts[-1] :] if starts else ""
