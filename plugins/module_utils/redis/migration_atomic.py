"""Atomic migration: the servers copy whole ranges in the background. Redis and Valkey have different commands."""

from __future__ import annotations

import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from ..findings import name_list
from ..waiting import concurrently
from .client import NodeError
from .migration import CommandError, Master, Masters, bits_of, each_slot, fields
from .migration_checks import MoveChecks, no_room
from .migration_classic import ClassicMigration
from .slot_plan import LAST_RESERVE
from .topology import summarize_slots, to_ranges

BATCH_BYTES = 256 << 20  # Each batch costs the source a fork.
POLL_SECONDS = 0.01
FULL = "the target is out of memory"
REDIS_RETRIES = 2  # Redis itself would retry a failed import forever.


@dataclass(frozen=True)
class MigrationTask:
    """One end of an atomic migration, as a server reports it."""

    master: Master
    name: str
    running: bool
    error: str
    failed_too_long: bool
    is_initiator: bool  # whether this is the end at which the task is started and cancelled
    imports: bool


class RedisDialect:
    command = "cluster|migration"

    def start(self, source: Master, target: Master, ends: list[int]) -> None:
        target.call("CLUSTER", "MIGRATION", "IMPORT", *ends)

    def tasks(self, master: Master) -> list[MigrationTask]:
        tasks = []
        for task in map(fields, master.call("CLUSTER", "MIGRATION", "STATUS", "ALL")):
            is_initiator = task["operation"] == "import"
            will_retry = is_initiator and task["end_time"] <= 0
            running = task["state"] not in ("completed", "canceled") and (task["state"] != "failed" or will_retry)
            failed_too_long = task["state"] == "failed" and task["retries"] >= REDIS_RETRIES
            tasks.append(
                MigrationTask(
                    master,
                    task["id"],
                    running,
                    task["last_error"],
                    failed_too_long,
                    is_initiator,
                    imports=is_initiator,
                )
            )
        return tasks

    def cancel(self, task: MigrationTask) -> None:
        task.master.call("CLUSTER", "MIGRATION", "CANCEL", "ID", task.name)


class ValkeyDialect:
    command = "cluster|migrateslots"

    def start(self, source: Master, target: Master, ends: list[int]) -> None:
        source.call("CLUSTER", "MIGRATESLOTS", "SLOTSRANGE", *ends, "NODE", target.id)

    def tasks(self, master: Master) -> list[MigrationTask]:
        return [
            MigrationTask(
                master,
                task["name"],
                running=task["state"] not in ("success", "failed", "cancelled"),
                error=task["message"],
                failed_too_long=False,
                is_initiator=task["operation"] == "EXPORT",
                imports=task["operation"] == "IMPORT",
            )
            for task in map(fields, master.call("CLUSTER", "GETSLOTMIGRATIONS"))
        ]

    def cancel(self, task: MigrationTask) -> None:
        with suppress(CommandError):  # The task may have just ended. If not, the caller finds it still running.
            task.master.call("CLUSTER", "CANCELSLOTMIGRATIONS")


Dialect = RedisDialect | ValkeyDialect
DIALECTS: tuple[Dialect, ...] = (RedisDialect(), ValkeyDialect())


class AtomicMigration:
    """Moves slots with atomic migration."""

    name = "atomic"

    def __init__(self, masters: Masters, task_timeout: float) -> None:
        self._masters = masters
        self._task_timeout = task_timeout
        self._dialects = dict(zip(masters.all, concurrently(_dialect, masters.all), strict=True))

    @cached_property
    def checks(self) -> MoveChecks:
        return MoveChecks(self._masters, atomic=True)

    def unsupported_pods(self) -> list[str]:
        """Return the pods that lack atomic migration, or have the other engine's commands for it."""
        common = next(filter(None, self._dialects.values()), None)
        return [master.pod for master, dialect in self._dialects.items() if not dialect or dialect is not common]

    def running(self) -> list[MigrationTask]:
        return [task for task in self._tasks(self._masters.all) if task.running]

    def await_running_tasks(self) -> int:
        """Wait for tasks that an earlier run started, and return their number.

        Tasks that keep failing, fill their target or take too long are cancelled.
        """
        names = {task.name for task in self.running()}
        if names:
            self._await_end(self._masters.all)
        return len(names)

    def move_batch(self, source: Master, target: Master, bits: int) -> int:
        """Move one batch from the start of `bits`, and return its slots. Raise MoveBlocked if they do not fit."""
        usage = self.checks.batch(source, target, each_slot(bits), BATCH_BYTES)
        batch = bits_of(usage)
        ends = [source, target]
        earlier = {task.name for task in self._tasks(ends)}
        dialect = self._dialects[source]
        assert dialect
        dialect.start(source, target, [end for span in to_ranges(batch) for end in span])
        reasons = self._await_end(ends, watch_memory=any(slot.size for slot in usage.values()))
        # Judge success by who owns the slots, because the task history is short and is lost in a restart.
        target.refresh()
        if batch & ~target.slots:
            if FULL in reasons:
                raise no_room(target, f"filled up while slot {min(usage)} was moving there")
            reasons = reasons or _errors([task for task in self._tasks(ends) if task.name not in earlier])
            raise NodeError(
                f"Slots {summarize_slots(batch)} did not move from {source.pod} to {target.pod}: "
                + ("; ".join(reasons) or "the servers give no reason")
            )
        self._masters.await_owner(target, batch)
        return batch

    def _tasks(self, masters: list[Master]) -> list[MigrationTask]:
        return [
            task
            for master in masters
            if master.is_master and (dialect := self._dialects[master])
            for task in dialect.tasks(master)
        ]

    def _await_end(self, masters: list[Master], watch_memory: bool = True) -> list[str]:
        """Wait until no task runs.

        Return why any were cancelled, because the servers forget a cancelled task's error.
        """
        started = time.monotonic()
        reasons: list[str] = []
        while running := [task for task in self._tasks(masters) if task.running]:
            waited = time.monotonic() - started
            late = waited > self._task_timeout
            if waited > self._task_timeout + 10:
                raise NodeError(f"{running[0].master.pod}: migration task {running[0].name} could not be cancelled")
            full = {
                task.name
                for task in running
                if watch_memory and task.imports and task.master.memory().room(LAST_RESERVE) < 0
            }
            # Cancel only at the initiating end; the other follows. Cancelling both could resume writes during a
            # handover.
            for task in [task for task in running if task.is_initiator] or running:
                if (late or task.failed_too_long or task.name in full) and (dialect := self._dialects[task.master]):
                    reasons = reasons or ([FULL] if task.name in full else [])
                    reasons = reasons or _errors([task]) or [f"cancelled after task_timeout, {self._task_timeout:g} s"]
                    dialect.cancel(task)
            time.sleep(min(POLL_SECONDS + waited / 20, 0.05))
        return reasons


def choose_mover(masters: Masters, method: str, atomic: AtomicMigration) -> AtomicMigration | ClassicMigration:
    unsupported = atomic.unsupported_pods()
    if method == "atomic" and unsupported:
        raise NodeError(
            f"method: atomic needs Redis 8.4 or Valkey 9, which {name_list(unsupported)} cannot offer. Use auto"
        )
    return ClassicMigration(masters) if method == "classic" or unsupported else atomic


def _dialect(master: Master) -> Dialect | None:
    known = master.call("COMMAND", "INFO", *(dialect.command for dialect in DIALECTS))
    return next((dialect for dialect, entry in zip(DIALECTS, known, strict=True) if entry), None)


def _errors(tasks: list[MigrationTask]) -> list[str]:
    return [f"{task.master.pod}: {task.error}" for task in tasks if task.error]
