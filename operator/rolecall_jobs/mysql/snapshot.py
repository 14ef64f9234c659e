"""Opens a consistent snapshot of a server, and finds the exact GTID set of that snapshot.

mysqldump does this under a global read lock, which stops every commit, and waits for every running query.
"""

import contextlib
import time
from collections.abc import Iterator
from dataclasses import dataclass

from rolecall_jobs.errors import JobError
from rolecall_jobs.mysql import definitions
from rolecall_jobs.mysql.definitions import Table
from rolecall_jobs.mysql.session import ServerError, Session
from rolecall_jobs.mysql.sources import Source
from rolecall_jobs.mysql.watchdog import Watchdog

_LOCK_TIMEOUT, _DEADLOCK = 1205, 1213
QUIET_SECONDS, PATIENCE_SECONDS = 2.0, 60.0
_SLOW_QUERIES = (
    "SELECT 1 FROM performance_schema.events_statements_current "
    "WHERE end_event_id IS NULL AND event_name LIKE 'statement/%' AND sql_text IS NOT NULL AND timer_wait > 5e10 "
    "AND thread_id <> PS_CURRENT_THREAD_ID()"
)


@dataclass(frozen=True)
class Snapshot:
    reader: Session  # its transaction is the snapshot
    locker: Session  # holds read locks on the tables that have no transactions, and so are in no snapshot
    gtid_executed: str
    tables: list[Table]
    watchdog: Watchdog

    def release_instance(self) -> None:
        """Swaps the lock on all DDL for a lock on each table, because STOP REPLICA fails while the first is held.

        A primary keeps the first: DDL that waits for a table's lock makes that table's writers wait too.
        """
        for table in self.tables:
            self.reader.rows(f"SELECT 1 FROM {table.full_name} LIMIT 0")
        self.reader.run("UNLOCK INSTANCE")

    def release_tables(self) -> None:
        self.locker.run("UNLOCK TABLES")
        self.watchdog.locks_tables = False


@contextlib.contextmanager
def opened(source: Source) -> Iterator[Snapshot]:
    """Until `release_instance`, no definition and no account can change."""
    with contextlib.ExitStack() as stack:
        reader, locker, control = (stack.enter_context(contextlib.closing(source.connect())) for _ in range(3))
        for session in (reader, locker, control):
            session.run("SET lock_wait_timeout = 1")
        gtids, tables = _begin(source, reader, locker, control)
        with Watchdog(control, [reader, locker], source.is_replica, _has_no_snapshot(tables)) as watchdog:
            yield Snapshot(reader, locker, gtids, tables, watchdog)


def _begin(source: Source, reader: Session, locker: Session, control: Session) -> tuple[str, list[Table]]:
    """Looks for a moment between two commits. If the server is too busy to have one, makes one."""
    deadline, must_pause = time.monotonic() + PATIENCE_SECONDS, False
    while time.monotonic() < deadline:
        try:
            with _paused_applier(control) if must_pause and source.is_replica else contextlib.nullcontext():
                reader.run("LOCK INSTANCE FOR BACKUP")
                tables = definitions.tables(reader)
                if (
                    gtids := _attempt(reader, locker, control, tables, must_pause and not source.is_replica)
                ) is not None:
                    return gtids, tables
        except ServerError as error:
            if error.code not in (_LOCK_TIMEOUT, _DEADLOCK):
                raise
        locker.run("UNLOCK TABLES")
        reader.run("ROLLBACK")
        reader.run("UNLOCK INSTANCE")
        must_pause = True
        time.sleep(0.2)
    raise JobError(
        f"{reader.name} had no moment in {PATIENCE_SECONDS:.0f} s at which a consistent backup could begin: it was "
        "changing a table's definition, or running long statements. Take the backup when those have ended."
    )


def _attempt(reader: Session, locker: Session, control: Session, tables: list[Table], may_lock: bool) -> str | None:
    if may_lock and control.rows(_SLOW_QUERIES):  # the global lock would make writers wait until those end
        return None
    with _global_read_lock(control) if may_lock else contextlib.nullcontext():
        unversioned = [f"{table.full_name} READ" for table in tables if not table.has_transactions]
        deadline = time.monotonic() + (0 if may_lock else QUIET_SECONDS)
        while True:
            if unversioned:
                locker.run(f"LOCK TABLES {', '.join(unversioned)}")
            if (gtids := _between_commits(reader)) is not None or time.monotonic() >= deadline:
                return gtids
            locker.run("UNLOCK TABLES")


def _between_commits(reader: Session) -> str | None:
    """Starts a snapshot. Returns its GTID set, or None if a commit was in progress.

    A transaction is in gtid_owned from before InnoDB commits it until it is in gtid_executed. So one that is in the
    snapshot and not in `before` is either still owned afterwards, or is in `after`.
    """
    before = reader.value("SELECT @@global.gtid_executed")
    reader.run("START TRANSACTION WITH CONSISTENT SNAPSHOT")
    if reader.value("SELECT @@global.gtid_owned"):
        return None
    after = reader.value("SELECT @@global.gtid_executed")
    return before.replace("\n", "") if after == before else None


def _has_no_snapshot(tables: list[Table]) -> bool:
    return any(not table.has_transactions for table in tables)


@contextlib.contextmanager
def _paused_applier(control: Session) -> Iterator[None]:
    """The replica goes on receiving and acknowledging. If the Job is killed here, the operator starts the applier."""
    control.run("STOP REPLICA SQL_THREAD")
    try:
        yield
    finally:
        control.run("START REPLICA SQL_THREAD")


@contextlib.contextmanager
def _global_read_lock(control: Session) -> Iterator[None]:
    control.run("FLUSH TABLES WITH READ LOCK")
    try:
        yield
    finally:
        control.run("UNLOCK TABLES")
