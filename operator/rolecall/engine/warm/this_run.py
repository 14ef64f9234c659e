"""The state of the run in this process, for the speed-ups to read. fork.py sets it."""

import json
from pathlib import Path
from typing import Any

from rolecall.engine.warm import protocol

folder = project = Path("/nonexistent")
writable_folders: tuple[Path, ...] = ()  # where runs write their own files
started = 0  # in nanoseconds
content = ""  # the playbook or role
fast_modules: list[str] = []


def is_project_file(path: str) -> bool:
    """Whether a file belongs to the project or a collection and predates the run, so has no resource data in it."""
    roots = (project, Path(content).parent.parent, folder.parent / "inventory.yml")
    file = Path(path)
    if any(map(file.is_relative_to, writable_folders)) or not (
        "ansible_collections" in file.parts or any(map(file.is_relative_to, roots))
    ):
        return False
    try:
        return file.stat().st_ctime_ns < started
    except OSError:
        return False


def record_fallback(task: Any, reason: str, detail: str) -> None:
    """Records that a task is left to stock Ansible. Worker processes call this too.

    `reason` is a metric label, so it must be one of a few fixed words.
    """
    if not task.get_path():
        return  # Ansible's own polling for an async task, which has been counted
    entry = {"task": str(task.name or task.action), "place": task.get_path(), "reason": reason, "detail": detail}
    with (folder / protocol.FALLBACKS).open("a") as file:
        file.write(json.dumps(entry) + "\n")
