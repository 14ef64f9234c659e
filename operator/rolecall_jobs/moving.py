"""Copies every file of a backup PVC to a PVC on another node: one Job serves them, and another fetches them.

All that is sent is encrypted for a key that only these two Jobs have.
"""

import contextlib
import fcntl
import hashlib
import http.client
import http.server
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import pydantic

from rolecall_jobs.context import Context, Result, with_retries
from rolecall_jobs.encryption import Key, Write
from rolecall_jobs.errors import JobError, PermanentError
from rolecall_jobs.request import VOLUME, Model
from rolecall_jobs.storage import CHUNK, Storage

PORT = 7070
_WAIT_SECONDS = 600  # for the sender, which reads every file before it listens


class File(Model):
    path: str
    written: float
    sha256: str = ""
    link: str = ""  # the target, if it is a symbolic link


_INDEX = pydantic.TypeAdapter(list[File])


def send(context: Context) -> Result:
    """Serves the files until the Job is deleted. No other Job uses the volume meanwhile, so they stay as listed."""
    assert context.key
    with server(VOLUME, context.storage, context.key, ("", PORT)) as listening:
        print("The files are listed, and ready to be copied.", flush=True)
        listening.serve_forever()
    return {}


def receive(context: Context) -> Result:
    assert context.key and context.request.sender
    address, key = f"{context.request.sender}:{PORT}", context.key
    files = with_retries(lambda: fetch_index(address, key), _WAIT_SECONDS)
    return fetch_files(address, key, files, VOLUME, context.storage, context.request.delete_other_files)


@contextlib.contextmanager
def locked(root: Path, alone: bool) -> Iterator[None]:
    """Waits for the volume's lock. The sender takes it alone, so no backup is written after it has listed the files.

    Only node-local volumes are moved. So the other Jobs go on where there is no volume, or one without locks. Nor do
    they wait if they mount it read-only, so that a move that is stuck keeps no restore from reading.
    """
    with contextlib.ExitStack() as stack:
        try:
            descriptor = os.open(root, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            if alone or not os.statvfs(root).f_flag & os.ST_RDONLY:
                fcntl.flock(descriptor, fcntl.LOCK_EX if alone else fcntl.LOCK_SH)
        except OSError as error:
            if alone:
                raise PermanentError(f"The volume cannot be locked: {error.strerror}.") from error
        yield


def server(root: Path, storage: Storage, key: Key, address: tuple[str, int]) -> http.server.HTTPServer:
    """Serves the list of files as /index, and each file under its position in that list."""
    files = [_describe(root, storage, path) for path in _list(root)]
    paths = {f"/{number}": file.path for number, file in enumerate(files) if not file.link}

    class Handler(http.server.BaseHTTPRequestHandler):
        timeout = 60

        def do_GET(self) -> None:
            if self.path != "/index" and self.path not in paths:
                return self.send_error(http.HTTPStatus.NOT_FOUND)
            self.send_response(http.HTTPStatus.OK)
            self.end_headers()
            chunks = storage.read(paths[self.path]) if self.path in paths else [_INDEX.dump_json(files)]
            return key.encrypt(chunks, self.wfile.write)

    return http.server.ThreadingHTTPServer(address, Handler)


def fetch_index(address: str, key: Key) -> list[File]:
    content = bytearray()
    _fetch(address, "index", key, content.extend)
    return _INDEX.validate_json(content)


def fetch_files(address: str, key: Key, files: list[File], root: Path, storage: Storage, delete_others: bool) -> Result:
    """Writes each file and reads it back. One that an earlier attempt has written is not fetched again."""
    present = _list(root)
    for path in set(present) - {file.path for file in files} if delete_others else ():
        storage.remove(path)
    for number, file in enumerate(files):
        if file.link:
            (root / file.path).parent.mkdir(parents=True, exist_ok=True)
            (root / file.path).unlink(missing_ok=True)
            (root / file.path).symlink_to(file.link)
        elif file.path not in present or _sha256(storage.read(file.path)) != file.sha256:
            with storage.writer(file.path) as sink:
                _fetch(address, str(number), key, sink.write)
            if _sha256(storage.read(file.path)) != file.sha256:
                raise JobError(f"{storage.url(file.path)} differs from the file that it was copied from.")
        with contextlib.suppress(PermissionError):  # another user's file, with the same content
            os.utime(root / file.path, (file.written, file.written), follow_symlinks=False)
    return {"files": len(files)}


def _fetch(address: str, name: str, key: Key, write: Write) -> None:
    key.decrypt(_download(address, name), write, "A file from the sending Job")


def _download(address: str, name: str) -> Iterator[bytes]:
    try:
        with contextlib.closing(http.client.HTTPConnection(address, timeout=30)) as connection:
            connection.request("GET", f"/{name}")
            if (reply := connection.getresponse()).status != http.HTTPStatus.OK:
                raise http.client.HTTPException(f"status {reply.status}")
            yield from iter(lambda: reply.read(CHUNK), b"")
    except (OSError, http.client.HTTPException) as error:
        advice = "It may be waiting for a backup to end. If a NetworkPolicy limits the Jobs' egress, allow this port"
        raise JobError(f"The sending Job does not answer at {address} ({error}). {advice}.") from error


def _describe(root: Path, storage: Storage, path: str) -> File:
    written = (root / path).lstat().st_mtime
    if (root / path).is_symlink():
        return File(path=path, written=written, link=str((root / path).readlink()))
    return File(path=path, written=written, sha256=_sha256(storage.read(path)))


def _list(root: Path) -> list[str]:
    """Every file and symbolic link. An unreadable folder is an error, because its files would be lost."""

    def refuse(error: OSError) -> None:
        if Path(error.filename) != root / "lost+found":
            raise error

    try:
        found = [Path(folder, name) for folder, subs, names in os.walk(root, onerror=refuse) for name in subs + names]
        return sorted(file.relative_to(root).as_posix() for file in found if file.is_symlink() or file.is_file())
    except OSError as error:
        raise PermanentError(f"{error.filename} cannot be read: {error.strerror}.") from error


def _sha256(chunks: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for chunk in chunks:
        digest.update(chunk)
    return digest.hexdigest()
