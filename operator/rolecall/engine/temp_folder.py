"""Creates the operator's private temporary folder, and removes those that killed operators left behind."""

import contextlib
import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

_PREFIX = "rolecall-"
_LOCK_FILE = "operator.lock"


@contextlib.contextmanager
def private() -> Iterator[Path]:
    _remove_abandoned()
    with tempfile.TemporaryDirectory(prefix=_PREFIX) as folder, Path(folder, "draft").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # the kernel releases the lock however this process ends
        Path(lock.name).rename(Path(folder, _LOCK_FILE))
        yield Path(folder)


def _remove_abandoned() -> None:
    """Removes this user's folders whose lock no process holds."""
    for lock_file in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/{_LOCK_FILE}"):
        with contextlib.suppress(OSError):
            if lock_file.parent.lstat().st_uid == os.getuid():
                with lock_file.open() as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(lock_file.parent)
