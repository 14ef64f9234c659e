"""Keeps retention and deletion away from a backup that a restore needs.

The role knows the restores of its own namespace, even before their Jobs start, and lists what they need in an
annotation of this pod. A restore in another namespace or Kubernetes cluster shares only the bucket with us, so it
puts a file beside the backup.
"""

import contextlib
import fnmatch
import json
import time

from rolecall_jobs.errors import JobError
from rolecall_jobs.manifest import in_folder
from rolecall_jobs.request import HELD_FILE
from rolecall_jobs.storage import Storage

ENDING = ".hold"
LIFETIME = 86400  # seconds. It is the deadline of a restore's Job, so an older file was left by one that was abandoned


def place(storage: Storage, folder: str, holder: str) -> None:
    """Does nothing if it cannot write: a restore must also work with read-only credentials."""
    with contextlib.suppress(JobError), storage.writer(in_folder(folder, holder + ENDING)) as sink:
        sink.write(f"{holder} is restoring this backup.\n".encode())


def release(storage: Storage, folder: str, holder: str) -> None:
    with contextlib.suppress(JobError):
        storage.remove(in_folder(folder, holder + ENDING))


def is_held(storage: Storage, folder: str) -> bool:
    patterns = json.loads(HELD_FILE.read_text() or "[]") if HELD_FILE.exists() else []
    if any(fnmatch.fnmatchcase(storage.url(folder), pattern) for pattern in patterns):
        return True
    oldest = time.time() - LIFETIME
    return any(path.endswith(ENDING) and written > oldest for path, written in storage.files(folder).items())
