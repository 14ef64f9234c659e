"""What the speed-ups know of the run that this process is, and how they say that they stood aside."""

import json
from pathlib import Path
from typing import Any

from rolecall.engine.warm import protocol

folder = project = Path("/nonexistent")
written: tuple[Path, ...] = ()  # the folders that are for runs to write in
started = 0  # in nanoseconds
content = ""  # the playbook or role
fast_modules: list[str] = []


def is_content(path: str) -> bool:
    """Whether a file is part of the project or of a collection, and so holds nothing of a resource."""
    roots = (project, Path(content).parent.parent, folder.parent / "inventory.yml")
    file = Path(path)
    if any(map(file.is_relative_to, written)) or not (
        "ansible_collections" in file.parts or any(map(file.is_relative_to, roots))
    ):
        return False
    try:
        return file.stat().st_ctime_ns < started
    except OSError:
        return False


def fell_back(task: Any, reason: str, detail: str) -> None:
    """`reason` is one of a few words, since it labels a metric. Called in task workers too."""
    if not task.get_path():
        return  # Ansible's own polling for an async task, which has been counted
    entry = {"task": str(task.name or task.action), "place": task.get_path(), "reason": reason, "detail": detail}
    with (folder / protocol.FALLBACKS).open("a") as file:
        file.write(json.dumps(entry) + "\n")
