"""Ends a backup whose locks hold up a failover, or the clients of a primary."""

import contextlib
import threading
import time
from typing import Self

from rolecall_jobs.errors import JobError
from rolecall_jobs.mysql.session import Session
from rolecall_jobs.mysql.sources import FOLLOWS

DDL_WAIT_SECONDS = 10.0
_ADVICE = "With three instances, backups read a replica and nothing waits for them."
_SESSIONS = (
    "SELECT processlist_state, name LIKE 'thread/sql/replica%', processlist_info LIKE 'STOP REPLICA%' "
    "FROM performance_schema.threads WHERE processlist_id IS NOT NULL"
)


class Watchdog:
    def __init__(self, control: Session, guarded: list[Session], is_replica: bool, locks_tables: bool) -> None:
        self._control, self._guarded, self._is_replica = control, guarded, is_replica
        self.locks_tables = locks_tables
        self._ddl_waits_since: float | None = None
        self._reason: str | None = None
        self._is_over = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self._is_over.set()
        self._thread.join(5)
        if self._reason and isinstance(error, JobError):
            raise JobError(f"The backup was stopped, because {self._reason}") from None

    def _watch(self) -> None:
        with contextlib.suppress(JobError):  # the backup's own connection fails too, and reports it
            while not self._is_over.wait(0.1):
                if reason := self._on_replica() if self._is_replica else self._on_primary():
                    self._reason = reason
                    for session in self._guarded:
                        self._control.run(f"KILL {session.id}")
                    return

    def _on_replica(self) -> str | None:
        """Replicated DDL may wait for the backup, but a replica must apply all that it has before it is promoted."""
        name, sessions = self._control.name, self._control.rows(_SESSIONS)
        if self._control.value("SELECT @@read_only") == "0":
            return f"{name} became the primary."
        applier_waits = any(is_applier == "1" and _waits_for_lock(state) for state, is_applier, _ in sessions)
        if applier_waits and (any(stops == "1" for *_, stops in sessions) or not self._control.rows(FOLLOWS)):
            return f"{name} had to apply a change to a table's definition for a failover."
        return None

    def _on_primary(self) -> str | None:
        states = {state for state, *_ in self._control.rows(_SESSIONS)}
        if self._control.value("SELECT @@read_only") != "0":
            return f"{self._control.name} is no longer the primary."
        if self.locks_tables and any(_waits_for_lock(state) and "table" in state for state in states):
            return f"a client waited to write to a table that is not InnoDB. Convert such tables to InnoDB. {_ADVICE}"
        if "Waiting for backup lock" not in states:
            self._ddl_waits_since = None
        elif self._ddl_waits_since is None:
            self._ddl_waits_since = time.monotonic()
        elif time.monotonic() - self._ddl_waits_since > DDL_WAIT_SECONDS:
            return f"a change to a definition or an account had waited {DDL_WAIT_SECONDS:.0f} s for it. {_ADVICE}"
        return None


def _waits_for_lock(state: str) -> bool:
    return state.startswith("Waiting for") and state.endswith(" lock")
