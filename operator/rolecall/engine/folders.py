"""The operator's private folder, and the removal of those that killed operators left."""

import contextlib
import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

_PREFIX = "rolecall-"
_MARK = "operator.lock"


@contextlib.contextmanager
def private() -> Iterator[Path]:
    _sweep()
    with tempfile.TemporaryDirectory(prefix=_PREFIX) as folder, Path(folder, "draft").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # the kernel lifts it however this process ends
        Path(lock.name).rename(Path(folder, _MARK))
        yield Path(folder)


def _sweep() -> None:
    for mark in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/{_MARK}"):
        with contextlib.suppress(OSError):
            if mark.parent.lstat().st_uid == os.getuid():
                with mark.open() as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(mark.parent)
