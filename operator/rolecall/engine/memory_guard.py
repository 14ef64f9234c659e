"""Stops the run that uses the most memory before the operator's container runs out of it.

The kernel would kill the whole container, and with it the runs of every other resource. A run is charged for its
processes, for its files where they are kept in memory, and for what the operator has grown by on its behalf.
"""

import contextlib
import logging
import os
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import psutil
from kubernetes.utils import parse_quantity

from rolecall.engine import supervisor
from rolecall.engine.job import Intake
from rolecall.errors import UsageError

log = logging.getLogger(__name__)

MIB = 2**20
VARIABLE = "ROLECALL_MEMORY_LIMIT"
_CGROUP_FILES = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_LEAST_DEFAULT, _DEFAULT_PER_WORKER = 1024 * MIB, 256 * MIB
_CLOSE, _NEARLY_OUT = 0.5, 0.88  # of the limit
_FULL = 0.8  # of the limit. The rest is for what runs allocate between two looks
_MOST_IN_THE_OPERATOR = 0.25  # of the limit, for one run. Writing up its result takes as much again
_ORDINARY_RUN = 100 * MIB  # stopping one below this would not cure anything
_LEAST_PER_PROCESS = 768 * MIB  # this limit also counts memory that is reserved and never used
_LOOK_EVERY, _WHEN_CLOSE = 0.05, 0.015
_SHORT_PAUSE = 2.0  # seconds between runs in which the kernel will not use a process id again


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
    return machine if as_sdk else max(_LEAST_DEFAULT, workers * _DEFAULT_PER_WORKER)


@dataclass(eq=False)
class Guarded:
    """One run."""

    folder: Path
    intake: Intake
    stop: threading.Event
    operator_at_start: int = field(default_factory=lambda: psutil.Process().memory_info().rss)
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
        self._files_count = _is_in_memory(folder)
        self._runs: set[Guarded] = set()
        self._parents: dict[int, int] = {}
        self._shared: dict[int, int] = {}
        self._is_close = False
        self._wanted, self._closed = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._look_forever, name="memory guard", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        self._wanted.set()
        self._thread.join()

    @contextlib.contextmanager
    def guarding(self, folder: Path, intake: Intake, stop: threading.Event) -> Iterator[Guarded]:
        # The kernel enforces this one, against an allocation that is quicker than the next look.
        (folder / supervisor.MEMORY_FILE).write_text(str(max(_LEAST_PER_PROCESS, int(self.limit * _FULL))))
        run = Guarded(folder, intake, stop)
        self._runs.add(run)
        self._wanted.set()
        try:
            yield run
        finally:
            self._runs.discard(run)

    def _look_forever(self) -> None:
        while not self._closed.wait(_WHEN_CLOSE if self._is_close else _LOOK_EVERY):
            self._wanted.clear()
            if not self._runs and not self._closed.is_set():
                if not self._wanted.wait(_SHORT_PAUSE):
                    self._parents.clear()  # ids may be used again meanwhile
                    self._wanted.wait()
                self._shared.clear()
            try:
                self._look(list(self._runs))
            except Exception:
                log.exception("Measuring the runs' memory failed, and starts again in 1s")
                self._closed.wait(1)

    def _look(self, runs: list[Guarded]) -> None:
        children, own = self._children(), psutil.Process().memory_info().rss
        trees = {run: _tree(children, pid) if (pid := run.supervisor_pid()) else [] for run in runs}
        everyone = set(_tree(children, os.getpid())).union(*trees.values())
        files = {run: _size_of_files(run.folder) if self._files_count else 0 for run in runs}
        held = {run: min(run.intake.total, max(0, own - run.operator_at_start)) for run in runs}
        greediest = max(runs, key=lambda run: (held[run], run.intake.total), default=None)
        if greediest and held[greediest] > max(self.limit * _MOST_IN_THE_OPERATOR, _ORDINARY_RUN):
            self._stop(greediest, trees[greediest], held[greediest])
        # RSS is quick to read, and counts the pages that forks share many times. So it only tells when all is well.
        resident = {pid: _rss(pid) for pid in everyone}
        at_most = sum(resident.values()) + sum(files.values())
        self._is_close = at_most > self.limit * _CLOSE
        if at_most < self.limit * _FULL:
            self._shared.clear()
            return
        shares = self._shares(resident)
        weights = {run: sum(shares[pid] for pid in trees[run]) + files[run] + held[run] for run in runs}
        total = sum(shares.values()) + sum(files.values())
        dying = sum(weights.pop(run) for run in runs if run.exceeded)
        # On a busy machine a killed process takes a while to give its memory back, and others may grow meanwhile.
        total -= dying if total < self.limit * _NEARLY_OUT else 0
        for run in sorted(weights, key=weights.__getitem__, reverse=True):
            if total > self.limit * _FULL and weights[run] > _ORDINARY_RUN:
                self._stop(run, trees[run], weights[run])
                total -= weights[run]

    def _shares(self, resident: dict[int, int]) -> dict[int, int]:
        """The PSS of each process. That is slow to read, so a look reads the new processes and one other.

        The rest are followed by their RSS.
        """
        self._shared = {pid: size for pid, size in self._shared.items() if pid in resident}
        self._shared.pop(next(iter(self._shared), 0), None)  # the one that was read longest ago
        for pid in resident.keys() - self._shared.keys():
            self._shared[pid] = _shared_with_others(pid)
        return {pid: max(0, size - self._shared[pid]) for pid, size in resident.items()}

    def _stop(self, run: Guarded, tree: list[int], used: int) -> None:
        run.exceeded = run.exceeded or (
            f"it used {used // MIB} MiB, and the operator has {self.limit // MIB} MiB for itself and all runs"
        )
        run.stop.set()
        for pid in tree[1:]:  # at once, and not the supervisor, which clears up
            with contextlib.suppress(psutil.Error):
                psutil.Process(pid).kill()

    def _children(self) -> dict[int, list[int]]:
        """By parent. Only new processes and orphans are looked up, since a machine may have thousands."""
        alive = set(psutil.pids())
        known = self._parents.items()
        self._parents = {pid: parent for pid, parent in known if pid in alive and (parent in alive or not parent)}
        for pid in alive - self._parents.keys():
            with contextlib.suppress(psutil.Error):
                self._parents[pid] = psutil.Process(pid).ppid()
        children: dict[int, list[int]] = {}
        for pid, parent in self._parents.items():
            if pid != parent:
                children.setdefault(parent, []).append(pid)
        return children


def _tree(children: dict[int, list[int]], root: int) -> list[int]:
    """The root first."""
    return [root, *(pid for child in children.get(root, ()) for pid in _tree(children, child))]


def _rss(pid: int) -> int:
    with contextlib.suppress(psutil.Error):
        return int(psutil.Process(pid).memory_info().rss)
    return 0


def _shared_with_others(pid: int) -> int:
    """The part of a process's RSS that is the share of other processes."""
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


def _is_in_memory(folder: Path) -> bool:
    mounts = [each for each in psutil.disk_partitions(all=True) if folder.resolve().is_relative_to(each.mountpoint)]
    return bool(mounts) and max(reversed(mounts), key=lambda each: len(each.mountpoint)).fstype == "tmpfs"
