"""What Ansible printed in a run, for the log and for the artifacts folder. Only its end is kept."""

import collections
import shutil
import tempfile
from pathlib import Path

from rolecall.config import limits
from rolecall.engine.job import Event
from rolecall.kube.objects import Key

MOST_KEPT_RUNS = 100
_ALWAYS_OF_INTEREST = ("runner_on_failed", "runner_item_on_failed", "error")


class Transcript:
    def __init__(self) -> None:
        self._pieces: collections.deque[tuple[str, bool]] = collections.deque()
        self._length = 0

    def add(self, event: Event) -> None:
        text = (event.get("stdout") or "").replace("\r", "").strip("\n")
        if not text:
            return
        if len(text) > limits.MAX_OUTPUT:  # not cut, since half of a secret would not be masked
            text = f"({len(text)} characters are left out)"
        action = (event.get("event_data") or {}).get("task_action") or ""
        is_debug = action.rpartition(".")[2] == "debug" and not event["event"].endswith("skipped")
        notable = event["event"] in _ALWAYS_OF_INTEREST or is_debug
        self._pieces.append((text, notable))
        self._length += len(text)
        while self._length > limits.MAX_OUTPUT:
            self._length -= len(self._pieces.popleft()[0])

    def text(self, only_notable: bool = False) -> str:
        return "\n".join(text for text, notable in self._pieces if notable or not only_notable)


def keep(key: Key, run: str, text: str, most: int | None) -> None:
    artifacts = _folder(key) / "artifacts"
    (artifacts / run).mkdir(mode=0o700, parents=True)
    (artifacts / run / "stdout").write_text(text + "\n", errors="replace")
    (artifacts / "latest").unlink(missing_ok=True)
    (artifacts / "latest").symlink_to(run)
    runs = sorted(
        (each for each in artifacts.iterdir() if not each.is_symlink()), key=lambda each: each.stat().st_mtime_ns
    )
    for old in runs[: -min(most or MOST_KEPT_RUNS, MOST_KEPT_RUNS)]:
        shutil.rmtree(old)


def forget(key: Key) -> None:
    shutil.rmtree(_folder(key), ignore_errors=True)


def _folder(key: Key) -> Path:
    kind = key.kind
    return Path(
        tempfile.gettempdir(), "ansible-operator/runner", kind.group, kind.version, kind.name, key.namespace, key.name
    )
