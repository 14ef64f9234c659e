"""Kills the run that uses the most memory, before the operator's container runs out of memory.

Otherwise the kernel would OOM-kill the whole container, including the runs of all other resources. A run's usage is its
processes, its files if they are on tmpfs, and what the operator process has grown by to handle its data.
"""

import contextlib
import logging
import os
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import psutil
from kubernetes.utils import parse_quantity

from rolecall.engine import processes, supervisor
from rolecall.engine.job import DataUsage
from rolecall.errors import UsageError

log = logging.getLogger(__name__)

MIB = 2**20
VARIABLE = "ROLECALL_MEMORY_LIMIT"
_CGROUP_FILES = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_MIN_DEFAULT, _DEFAULT_PER_WORKER = 1024 * MIB, 256 * MIB
_POLL_FASTER_AT, _CRITICAL_AT = 0.5, 0.88  # of the limit
_KILL_AT = 0.8  # of the limit; the rest is headroom for what runs allocate between two polls
_MAX_OPERATOR_GROWTH = 0.25  # of the limit, for one run; processing its result takes as much again
_MIN_SIZE_TO_KILL = 100 * MIB  # killing a smaller run would not help
_MIN_PROCESS_LIMIT = 768 * MIB  # RLIMIT_DATA also counts memory that is reserved but never used
_POLL_SECONDS, _FAST_POLL_SECONDS = 0.05, 0.015
_LIST_OTHERS_SECONDS = 0.5


def find_limit(workers: int, as_sdk: bool = False) -> int:
    """The bytes that the operator and all its runs may use together."""
    if text := os.environ.get(VARIABLE):
        with contextlib.suppress(ValueError, ArithmeticError):
            if (limit := int(parse_quantity(text))) >= 64 * MIB:
                return limit
        raise UsageError(f"{VARIABLE}: write a size of 64Mi or more, such as 2Gi, not {text!r}.")
    machine: int = psutil.virtual_memory().total
    for file in _CGROUP_FILES:
        with contextlib.suppress(OSError, ValueError):  # there is no such cgroup, or it says "max"
            if (limit := int(Path(file).read_text())) < machine:
                return limit
    return machine if as_sdk else max(_MIN_DEFAULT, workers * _DEFAULT_PER_WORKER)


def process_limit(limit: int) -> int:
    """The bytes that one process may reserve, of the operator's `limit`."""
    return max(_MIN_PROCESS_LIMIT, int(limit * _KILL_AT))


@dataclass(eq=False)
class GuardedRun:
    """One run that the guard watches."""

    folder: Path
    data_usage: DataUsage
    stop: threading.Event
    operator_at_start: int = field(default_factory=lambda: processes.resident_bytes(os.getpid()))
    exceeded: str = ""  # why it was stopped
    _pid: int | None = None

    def supervisor_pid(self) -> int | None:
        with contextlib.suppress(FileNotFoundError, ValueError):  # it has not started yet
            self._pid = self._pid or int((self.folder / supervisor.PID_FILE).read_text())
        return self._pid


class Guard:
    def __init__(self, limit: int, folder: Path) -> None:
        """`folder` holds the folders of all runs."""
        self.limit = limit
        self._files_use_memory = _is_on_tmpfs(folder)
        self._runs: set[GuardedRun] = set()
        self._shared: dict[int, int] = {}
        self._others: set[int] = set()  # the operator's processes that belong to no run. They seldom change.
        self._others_until = 0.0
        self._is_near_limit = False
        self._has_runs, self._closed = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._poll_forever, name="memory guard", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        self._has_runs.set()
        self._thread.join()

    @contextlib.contextmanager
    def guarding(self, folder: Path, data_usage: DataUsage, stop: threading.Event) -> Iterator[GuardedRun]:
        # The supervisor sets this as a per-process rlimit, to catch allocations that are faster than a poll.
        (folder / supervisor.MEMORY_FILE).write_text(str(process_limit(self.limit)))
        run = GuardedRun(folder, data_usage, stop)
        self._runs.add(run)
        self._has_runs.set()
        try:
            yield run
        finally:
            self._runs.discard(run)

    def _poll_forever(self) -> None:
        while not self._closed.wait(_FAST_POLL_SECONDS if self._is_near_limit else _POLL_SECONDS):
            self._has_runs.clear()
            if not self._runs and not self._closed.is_set():
                self._has_runs.wait()
                self._shared.clear()
            try:
                self._poll(list(self._runs))
            except Exception:
                log.exception("Cannot measure the memory of the runs. Retrying in 1s")
                self._closed.wait(1)

    def _poll(self, runs: list[GuardedRun]) -> None:
        operator_rss = processes.resident_bytes(os.getpid())
        trees = {run: processes.tree(pid) if (pid := run.supervisor_pid()) else [] for run in runs}
        if self._is_near_limit or time.monotonic() > self._others_until:
            self._others = set(processes.tree(os.getpid(), without={tree[0] for tree in trees.values() if tree}))
            self._others_until = time.monotonic() + _LIST_OTHERS_SECONDS
        all_pids = self._others.union(*trees.values())
        files = {run: _size_of_files(run.folder) if self._files_use_memory else 0 for run in runs}
        operator_growth = {run: min(run.data_usage.total, max(0, operator_rss - run.operator_at_start)) for run in runs}
        largest = max(runs, key=lambda run: (operator_growth[run], run.data_usage.total), default=None)
        if largest and operator_growth[largest] > max(self.limit * _MAX_OPERATOR_GROWTH, _MIN_SIZE_TO_KILL):
            self._stop(largest, trees[largest], operator_growth[largest])
        # RSS is fast to read, but counts shared pages once for each process. So it is only an upper bound.
        resident = {pid: processes.resident_bytes(pid) for pid in all_pids}
        upper_bound = sum(resident.values()) + sum(files.values())
        self._is_near_limit = upper_bound > self.limit * _POLL_FASTER_AT
        if upper_bound < self.limit * _KILL_AT:
            self._shared.clear()
            return
        pss = self._pss(resident)
        usage = {run: sum(pss[pid] for pid in trees[run]) + files[run] + operator_growth[run] for run in runs}
        total = sum(pss.values()) + sum(files.values())
        being_freed = sum(usage.pop(run) for run in runs if run.exceeded)
        # On a busy machine a killed process takes a while to give its memory back, and others may grow meanwhile.
        total -= being_freed if total < self.limit * _CRITICAL_AT else 0
        for run in sorted(usage, key=usage.__getitem__, reverse=True):
            if total > self.limit * _KILL_AT and usage[run] > _MIN_SIZE_TO_KILL:
                self._stop(run, trees[run], usage[run])
                total -= usage[run]

    def _pss(self, resident: dict[int, int]) -> dict[int, int]:
        """Estimates each process's PSS, which divides shared pages among the processes that share them.

        PSS is slow to read, so each poll reads it only for new processes and one other. The rest are updated from their
        RSS.
        """
        self._shared = {pid: size for pid, size in self._shared.items() if pid in resident}
        self._shared.pop(next(iter(self._shared), 0), None)  # the one that was read longest ago
        for pid in resident.keys() - self._shared.keys():
            self._shared[pid] = _shared_with_others(pid)
        return {pid: max(0, size - self._shared[pid]) for pid, size in resident.items()}

    def _stop(self, run: GuardedRun, tree: list[int], used: int) -> None:
        run.exceeded = run.exceeded or (
            f"it used {used // MIB} MiB, and the operator has {self.limit // MIB} MiB for itself and all runs"
        )
        run.stop.set()
        for pid in tree[1:]:  # at once; the supervisor stays alive to clean up
            with contextlib.suppress(psutil.Error):
                psutil.Process(pid).kill()


def _shared_with_others(pid: int) -> int:
    """The part of a process's RSS that PSS attributes to other processes."""
    with contextlib.suppress(psutil.Error):
        info = psutil.Process(pid).memory_full_info()
        return max(0, int(info.rss - getattr(info, "pss", info.uss)))
    return 0


def _size_of_files(folder: Path) -> int:
    size = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with contextlib.suppress(OSError):
                size += Path(parent, name).lstat().st_blocks * 512
    return size


def _is_on_tmpfs(folder: Path) -> bool:
    mounts = [each for each in psutil.disk_partitions(all=True) if folder.resolve().is_relative_to(each.mountpoint)]
    return bool(mounts) and max(reversed(mounts), key=lambda each: len(each.mountpoint)).fstype == "tmpfs"
