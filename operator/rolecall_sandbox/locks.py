"""File locks between processes. The kernel releases a lock when its holder dies, so none is ever stale."""

import contextlib
import fcntl
import os
from collections.abc import Callable, Iterator
from pathlib import Path


@contextlib.contextmanager
def hold(folder: Path, on_wait: Callable[[], None] = lambda: None) -> Iterator[int]:
    """Lock a folder, creating it if need be. A child that inherits the yielded descriptor holds the lock too."""
    while True:
        with contextlib.suppress(FileExistsError):
            folder.mkdir(parents=True)
        try:
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        except FileNotFoundError:  # its holder has just removed it
            if folder.is_symlink():
                raise
            continue
        try:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                on_wait()
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            if os.fstat(descriptor).st_nlink:  # otherwise the last holder removed the folder, so start again
                yield descriptor
                return
        finally:
            os.close(descriptor)
