"""Measures the resources used by an operator and all its child processes."""

import contextlib
import subprocess
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass(frozen=True)
class Footprint:
    pss_mib: float
    open_files: int
    processes: int
    disk_kib: int


def _tree(pid: int) -> list[psutil.Process]:
    root = psutil.Process(pid)
    return [root, *root.children(recursive=True)]


def cpu_seconds(pid: int) -> float:
    """Total CPU time. It is exact only between runs, because an exited process counts only once it is reaped."""
    total = 0.0
    for process in _tree(pid):
        with contextlib.suppress(psutil.NoSuchProcess):
            times = process.cpu_times()
            total += times.user + times.system + times.children_user + times.children_system
    return total


def footprint(pid: int, folder: Path) -> Footprint:
    pss = files = count = 0
    for process in _tree(pid):
        with contextlib.suppress(psutil.Error):
            pss += process.memory_full_info().pss
            files += process.num_fds()
            count += 1
    disk = subprocess.run(["du", "-sk", folder], capture_output=True, text=True).stdout
    return Footprint(round(pss / 2**20, 1), files, count, int(disk.split()[0]))
