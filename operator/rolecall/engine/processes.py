"""Finds the processes of a run, and their resident memory. The memory guard does so many times a second."""

import contextlib
import mmap
import os
from collections.abc import Container
from pathlib import Path

import psutil

# Without these lists, finding a process's children means asking every process of the machine for its parent.
_KERNEL_LISTS_CHILDREN = Path("/proc/thread-self/children").exists()


def tree(root: int, without: Container[int] = ()) -> list[int]:
    """The PID `root`, followed by all its descendants. The branches that start at `without` may be left out."""
    if _KERNEL_LISTS_CHILDREN:
        return [root, *(pid for child in _children(root) if child not in without for pid in tree(child, without))]
    with contextlib.suppress(psutil.Error):
        return [root, *(each.pid for each in psutil.Process(root).children(recursive=True))]
    return [root]


def resident_bytes(pid: int) -> int:
    """The RSS of a process, or 0 if it has ended."""
    if _KERNEL_LISTS_CHILDREN:
        return int(numbers[1]) * mmap.PAGESIZE if (numbers := _words(f"/proc/{pid}/statm")) else 0
    with contextlib.suppress(psutil.Error):
        return int(psutil.Process(pid).memory_info().rss)
    return 0


def kill_with_variable(name: str, value: str) -> None:
    """Kills this user's processes that were started with the environment variable. It asks every process."""
    for process in psutil.process_iter(["environ"]):
        if (process.info["environ"] or {}).get(name) == value:
            with contextlib.suppress(psutil.Error):
                process.kill()


def _children(pid: int) -> list[int]:
    try:
        threads = os.listdir(f"/proc/{pid}/task")  # noqa: PTH208
    except OSError:
        return []
    return [int(child) for thread in threads for child in _words(f"/proc/{pid}/task/{thread}/children")]


def _words(path: str) -> list[bytes]:
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123
            return file.readall().split()
    except OSError:  # the process has ended
        return []
