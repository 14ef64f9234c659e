"""The download cache. An entry is built elsewhere and renamed into place, so it is complete and never changes."""

import hashlib
import os
import platform
import shutil
from collections.abc import Callable
from pathlib import Path

from rolecall_sandbox import locks

Progress = Callable[[str], None]


def default_folder() -> Path:
    if chosen := os.environ.get("ROLECALL_CACHE"):
        return Path(chosen).expanduser().resolve()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").resolve() / "rolecall"


class Cache:
    def __init__(self, folder: Path, progress: Progress) -> None:
        self.folder = folder
        self.progress = progress

    def entry(self, name: str, inputs: object, build: Callable[[Path], None]) -> Path:
        """Returns the folder that `build` fills, and builds it only once for the same `inputs`.

        If the entry exists, this takes no lock and writes nothing.
        """
        digest = hashlib.sha256(repr((platform.machine(), inputs)).encode()).hexdigest()[:12]
        entry = self.folder / "entries" / f"{name}-{digest}"
        if entry.exists():
            return entry
        build_folder = self.folder / "building" / entry.name
        with locks.hold(build_folder, lambda: self.progress(f"Waiting for another sandbox to fetch {name}")):
            try:
                if not entry.exists():
                    # Use a new name, because the children of a killed build may still write to the old one.
                    draft = build_folder / os.urandom(4).hex()
                    draft.mkdir()
                    build(draft)
                    entry.parent.mkdir(exist_ok=True)
                    draft.rename(entry)
            finally:
                shutil.rmtree(build_folder, ignore_errors=True)
        return entry
