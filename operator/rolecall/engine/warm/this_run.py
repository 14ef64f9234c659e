"""What the speed-ups know of the run that this process is, and how they say that they stood aside."""

import json
from pathlib import Path
from typing import Any

from rolecall.engine.warm import protocol

folder = Path("/nonexistent")
started = 0  # in nanoseconds
content = ""  # the playbook or role
fast_modules: list[str] = []


def is_content(path: str) -> bool:
    """Whether a file was there before this run, and so holds nothing of its resource."""
    try:
        return not path.startswith(f"{folder}/") and Path(path).stat().st_ctime_ns < started
    except OSError:
        return False


def fell_back(task: Any, reason: str, detail: str) -> None:
    """`reason` is one of a few words, since it labels a metric. Called in task workers too."""
    if not task.get_path():
        return  # Ansible's own polling for an async task, which has been counted
    entry = {"task": str(task.name or task.action), "place": task.get_path(), "reason": reason, "detail": detail}
    with (folder / protocol.FALLBACKS).open("a") as file:
        file.write(json.dumps(entry) + "\n")
