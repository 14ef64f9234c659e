"""Holds keep a backup from being pruned or deleted while a restore needs it.

There are two kinds. The role knows the restores in its own namespace, even before their Jobs start, and lists the
backups that they need in an annotation on this pod. A restore in another namespace or Kubernetes cluster shares only
the bucket, so it writes a .hold file beside the backup.
"""

import contextlib
import fnmatch
import json
import time

from rolecall_jobs.errors import JobError
from rolecall_jobs.manifest import in_folder
from rolecall_jobs.request import HELD_FILE
from rolecall_jobs.storage import Storage

SUFFIX = ".hold"
LIFETIME = 86400  # seconds. A restore's Job cannot run longer, so an older file is from an abandoned restore


def place(storage: Storage, folder: str, holder: str) -> None:
    """Writes a hold file. Errors are ignored, because a restore must also work with read-only credentials."""
    with contextlib.suppress(JobError), storage.writer(in_folder(folder, holder + SUFFIX)) as sink:
        sink.write(f"{holder} is restoring this backup.\n".encode())


def release(storage: Storage, folder: str, holder: str) -> None:
    with contextlib.suppress(JobError):
        storage.remove(in_folder(folder, holder + SUFFIX))


def is_held(storage: Storage, folder: str) -> bool:
    patterns = json.loads(HELD_FILE.read_text() or "[]") if HELD_FILE.exists() else []
    if any(fnmatch.fnmatchcase(storage.url(folder), pattern) for pattern in patterns):
        return True
    oldest = time.time() - LIFETIME
    return any(path.endswith(SUFFIX) and written > oldest for path, written in storage.files(folder).items())
