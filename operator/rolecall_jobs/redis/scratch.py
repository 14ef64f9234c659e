"""The scratch server: a sidecar of the Job's pod that loads one RDB at a time, and listens only on a Unix socket."""

import contextlib
import re
import socket

from rolecall_jobs.context import with_retries
from rolecall_jobs.errors import JobError, PermanentError
from rolecall_jobs.redis.nodes import NodeConnection
from rolecall_jobs.request import SCRATCH

# These paths must match roles/redis_server/backup/scratch.yml.j2. The server starts with another dbfilename, so it
# does not load the RDB again if it restarts.
RDB, _SOCKET, _LOG = SCRATCH / "next.rdb", SCRATCH / "server.sock", SCRATCH / "server.log"

_UNKNOWN_TYPE = re.compile(r"no matching module(?: type)? '([\w-]+)'")


class Scratch:
    def __init__(self, server: str) -> None:
        self._server = server
        self.link = with_retries(_connect, 60)

    def load(self, name: str, writer: str) -> dict[int, int]:
        """Replace the server's data with the file at `RDB`, and return the number of keys in each database."""
        self.link.call("CONFIG", "SET", "dbfilename", RDB.name)
        try:
            self.link.call("DEBUG", "RELOAD", "NOSAVE")
        except JobError:
            if unknown := _UNKNOWN_TYPE.findall(_log()):
                raise PermanentError(
                    f"{name} has data of the module type {unknown[-1]}, which {self._server} does not know. Use an "
                    "image with that module."
                ) from None
            raise PermanentError(
                f"{self._server} cannot load {name}, which {writer} wrote. Use that version or a later one, with "
                "its modules. If you already do, the scratch server probably ran out of memory: raise the limit of "
                "the init container server in spec.backup.podTemplate."
            ) from None
        RDB.unlink()
        spaces = self.link.info("keyspace").items()
        return {int(name[2:]): int(counts.split(",")[0].removeprefix("keys=")) for name, counts in spaces}

    def save(self) -> bytes:
        """Return the server's current data as an RDB."""
        self.link.call("CONFIG", "SET", "dbfilename", RDB.name)
        self.link.call("SAVE")
        try:
            return RDB.read_bytes()
        finally:
            RDB.unlink()


def _log() -> str:
    with contextlib.suppress(FileNotFoundError):
        return _LOG.read_text(errors="replace")
    return ""


def _connect() -> NodeConnection:
    sock = socket.socket(socket.AF_UNIX)
    try:
        sock.connect(str(_SOCKET))
    except OSError as error:
        sock.close()
        raise JobError(f"The scratch server does not answer: {error}. {_log()[-300:]}".strip()) from error
    return NodeConnection("the scratch server", sock)
