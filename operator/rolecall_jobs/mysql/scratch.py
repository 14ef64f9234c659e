"""The scratch server: a sidecar of the Job's pod that starts empty, and listens only on a Unix socket.

roles/mysql_cluster/backup/scratch.sh runs it, and uses the same file names.
"""

import contextlib
import os
import time
import uuid
from pathlib import Path

from rolecall_jobs.errors import AlreadyFilled, JobError
from rolecall_jobs.mysql.session import ServerError, Session, literal

RUN = Path("/run/scratch")  # an emptyDir, because not every kind of volume can hold a socket
_PATIENCE_SECONDS = 1800


class Scratch:
    def __init__(self, volume: Path, run: Path) -> None:
        self._volume, self._run = volume, run
        self._loading, self._data = volume / "loading", volume / "data"
        if self._data.exists():  # a tool such as Velero may re-create a Job that had finished
            raise AlreadyFilled

    def connect(self) -> Session:
        """Waits for the server. Its data is thrown away after a crash, so it needs no redo log."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:
            try:
                session = self._log_in()
                break
            except ServerError:
                if self._exit_status() is not None or time.monotonic() > deadline:
                    raise JobError(f"The scratch server has not started. {self._errors()}") from None
                time.sleep(0.2)
        with contextlib.closing(session):
            session.run("ALTER INSTANCE DISABLE INNODB REDO_LOG")
            # What a dump creates without a DEFINER then belongs to the root that the cluster has.
            session.run("RENAME USER root@localhost TO root@'%'")
        return self._log_in()

    def keep(self, session: Session, gtid_executed: str) -> None:
        """Stops the server, and makes its data folder that of an instance.

        The restore is one more transaction, so the data never counts as empty, or as a part of the old history.
        """
        gtids = ",".join(filter(None, (gtid_executed, f"{uuid.uuid4()}:1")))
        session.run(f"SET GLOBAL gtid_purged = {literal(gtids)}")
        session.run("ALTER INSTANCE ENABLE INNODB REDO_LOG")
        session.run("DROP USER root@'%'")  # it has no password; the operator creates it with the cluster's
        session.run("SHUTDOWN")
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while (status := self._exit_status()) is None and time.monotonic() < deadline:
            time.sleep(0.1)
        if status != "0":
            raise JobError(f"The scratch server has not shut down cleanly. {self._errors()}")
        (self._loading / "mysqld-auto.cnf").unlink(missing_ok=True)  # what SET PERSIST in a dump has left
        self._loading.rename(self._data)
        _sync(self._data, self._volume)

    def _log_in(self) -> Session:
        return Session("the scratch server", unix_socket=str(self._run / "mysqld.sock"), user="root")

    def _exit_status(self) -> str | None:
        file = self._run / "exit-status"
        return (file.exists() and file.read_text().strip()) or None

    def _errors(self) -> str:
        log = self._run / "error.log"
        lines = log.read_text(errors="replace").splitlines() if log.exists() else []
        return " ".join(line.rpartition("] ")[2] for line in lines if "[ERROR]" in line)[:600]


def _sync(*paths: Path) -> None:
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
