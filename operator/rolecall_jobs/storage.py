"""The storage interface, and its implementation for a PVC. Paths are relative, and the same on a PVC as in S3."""

import contextlib
import errno
import os
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, Protocol

from rolecall_jobs.errors import JobError

CHUNK = 2**20
_WRITE_OUT_EVERY = 16 * CHUNK
PARTIAL = ".partial"  # ends the name of a file on a volume while it is written
_WHEN_FULL = " Raise pvc.size, or give old backups `deletionPolicy: Delete` and delete them."


class Sink(Protocol):
    def write(self, data: bytes, /) -> object: ...


class Storage(Protocol):
    def url(self, path: str) -> str: ...

    def writer(self, path: str) -> contextlib.AbstractContextManager[Sink]:
        """The file appears, whole and durable, when the block ends without an error."""

    def create(self, path: str, content: bytes) -> None:
        """Writes a small file, unless it exists."""

    def read(self, path: str) -> Iterator[bytes]: ...

    def files(self, path: str) -> dict[str, float]:
        """Every file at or below `path`, with the time at which it was written."""

    def lock(self, path: str) -> str | None:
        """What forbids deleting the file, as a phrase that follows its name, or None."""

    def remove(self, path: str) -> bool:
        """Returns whether the storage keeps the content as an old version."""

    def drop_unfinished_uploads(self, folder: str, before: float) -> None: ...


class Volume:
    def __init__(self, root: Path, pvc_name: str) -> None:
        self._root, self._pvc_name = root, pvc_name

    def url(self, path: str) -> str:
        return f"pvc://{self._pvc_name}/{path}"

    @contextlib.contextmanager
    def writer(self, path: str) -> Iterator[Sink]:
        temporary = f"{path}.{secrets.token_hex(4)}{PARTIAL}"
        try:
            with self._as_job_error(path):
                (self._root / path).parent.mkdir(parents=True, exist_ok=True)
                with (self._root / temporary).open("wb") as file:
                    yield _UncachedFile(file)
                    file.flush()
                    os.fsync(file.fileno())
                    _drop_from_cache(file)  # so that reading it back reads the disk
                self._rename(temporary, path)
        except BaseException:
            with contextlib.suppress(JobError):  # report the original error
                self.remove(temporary)
            raise

    def create(self, path: str, content: bytes) -> None:
        if not self.files(path):
            with self.writer(path) as file:
                file.write(content)

    def read(self, path: str) -> Iterator[bytes]:
        with self._as_job_error(path), (self._root / path).open("rb") as file:
            yield from iter(lambda: file.read(CHUNK), b"")

    def files(self, path: str) -> dict[str, float]:
        top = self._root / path
        below = (Path(folder, name) for folder, _, names in os.walk(top) for name in names)
        with self._as_job_error(path):
            found = [top] if top.is_file() else filter(Path.is_file, below)
            return {file.relative_to(self._root).as_posix(): file.stat().st_mtime for file in found}

    def lock(self, path: str) -> str | None:
        return None

    def remove(self, path: str) -> bool:
        with self._as_job_error(path):
            (self._root / path).unlink(missing_ok=True)
        with contextlib.suppress(OSError):  # fails unless that was the folder's last file
            (self._root / path).parent.rmdir()
        return False

    def drop_unfinished_uploads(self, folder: str, before: float) -> None:
        """Does nothing, because only S3 has unfinished uploads."""

    def _rename(self, old: str, new: str) -> None:
        (self._root / old).replace(self._root / new)
        for folder in Path(new).parents:
            descriptor = os.open(self._root / folder, os.O_RDONLY)
            os.fsync(descriptor)
            os.close(descriptor)

    @contextlib.contextmanager
    def _as_job_error(self, path: str) -> Iterator[None]:
        """Turns an OSError into a JobError that names the path."""
        try:
            yield
        except OSError as error:
            advice = _WHEN_FULL if error.errno in (errno.ENOSPC, errno.EDQUOT) else ""
            raise JobError(f"{self.url(path)}: {error.strerror or error}.{advice}") from error


class _UncachedFile:
    """Has the disk write while data still arrives. Otherwise the final fsync would start with all of it in memory."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._waiting = file, 0

    def write(self, data: bytes, /) -> None:
        self._waiting += self._file.write(data)
        if self._waiting >= _WRITE_OUT_EVERY:
            _drop_from_cache(self._file)
            self._waiting = 0


def _drop_from_cache(file: BinaryIO) -> None:
    """Has Linux forget the pages that are on disk, and start to write the others."""
    if hasattr(os, "posix_fadvise"):
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
