"""Limits how much of a run's output is held in the operator's memory.

Without this, ansible-runner buffers everything printed since the last event.
"""

import re
import threading
from typing import Any

from rolecall.config import limits
from rolecall.engine.job import DataUsage

_EVENT_MARKER = "\x1b[K"  # ansible-runner prints this before and after each event's data
_MAX_CHUNK = 4 * 2**20
_MAX_CHUNKS = 4
_MAX_TASK_NAME = 2**12
_RESULT_LINE = re.compile(r"^(?:ok|changed|skipping|failed|fatal): \[", re.MULTILINE)


class OutputLimiter:
    """Sits between the process and ansible-runner's parser, and drops the middle of output that is too long."""

    def __init__(self, data_usage: DataUsage, stop: threading.Event) -> None:
        self._data_usage, self._stop = data_usage, stop
        self._pending, self._allowed = 0, _MAX_CHUNK
        self._tail = ""
        self.exceeded = ""

    def limit_text(self, text: str) -> str:
        """Returns the part of the run's next output that the parser may have."""
        kept = self._kept(text)
        self._data_usage.total += len(kept)
        return kept

    def limit_event(self, event: dict[str, Any]) -> None:
        """Removes oversized text from an event. It is not truncated, because half a secret would not be redacted."""
        self._pending, self._allowed = 0, _MAX_CHUNK
        data = event.get("event_data") or {}
        if isinstance(data.get("res"), dict) and "censored" in data["res"]:
            event["stdout"] = _without_error_preamble(event.get("stdout") or "")
        for holder, name, limit in ((event, "stdout", limits.MAX_OUTPUT), (data, "task", _MAX_TASK_NAME)):
            if isinstance(holder.get(name), str) and len(holder[name]) > limit:
                holder[name] = f"(more than {limit // 2**10} KiB of text is left out)"
        if isinstance(data.get("res"), dict):  # stock Ansible sends this in a file, so it is not counted yet
            self._data_usage.add(str(data["res"]).encode(errors="replace"))

    def _kept(self, text: str) -> str:
        if self._pending > self._allowed:
            text, self._tail = self._tail + text, text[-len(_EVENT_MARKER) :]
            if _EVENT_MARKER not in text:
                return ""
            if self._allowed >= _MAX_CHUNKS * _MAX_CHUNK:
                self.exceeded = f"it printed more than {self._allowed // 2**20} MiB in one piece"
                self._stop.set()
                return ""
            text, self._tail = text[text.index(_EVENT_MARKER) :], ""
            self._allowed += _MAX_CHUNK
        self._pending += len(text)
        return text


def _without_error_preamble(printed: str) -> str:
    """Drops what precedes the result line. Since 2.19, Ansible prints the error there even under `no_log`."""
    starts = [found.start() for found in _RESULT_LINE.finditer(printed)]
    return printed[starts[-1] :] if starts else ""
