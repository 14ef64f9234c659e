"""The download cache. An entry appears whole, by a rename, and never changes afterwards."""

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
        """The folder that `build` fills, built once for each `inputs`. Finding it takes no lock and no write."""
        digest = hashlib.sha256(repr((platform.machine(), inputs)).encode()).hexdigest()[:12]
        entry = self.folder / "entries" / f"{name}-{digest}"
        if entry.exists():
            return entry
        workshop = self.folder / "building" / entry.name
        with locks.hold(workshop, lambda: self.progress(f"Waiting for another sandbox to fetch {name}")):
            try:
                if not entry.exists():
                    # A name of its own, because the children of a killed builder may still be writing to theirs.
                    draft = workshop / os.urandom(4).hex()
                    draft.mkdir()
                    build(draft)
                    entry.parent.mkdir(exist_ok=True)
                    draft.rename(entry)
            finally:
                shutil.rmtree(workshop, ignore_errors=True)
        return entry
