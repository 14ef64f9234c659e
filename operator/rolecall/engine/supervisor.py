"""Runs a command, and leaves none of its descendants behind.

Ansible's workers start sessions of their own and async tasks detach, so a signal to the process group misses them.
As their subreaper this process still finds them. It ends them when the command exits, on SIGTERM from the engine,
and on the SIGHUP that the death of the operator brings. As a script: `supervisor.py RUN_FOLDER COMMAND...`.
"""

import contextlib
import ctypes
import os
import resource
import signal
import sys
from collections.abc import Callable

_PR_SET_CHILD_SUBREAPER = 36
_AWAITED = {signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGCHLD}
PID_FILE, MEMORY_FILE = "pid", "memory"


def adopt_orphans() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def limit_memory(folder: str) -> None:
    """Caps each process of the run at the bytes that MEMORY_FILE names, and offers them first to the OOM killer."""
    if sys.platform != "linux":
        return
    with contextlib.suppress(FileNotFoundError), open(f"{folder}/{MEMORY_FILE}") as file:  # noqa: PTH123
        inherited, hard = resource.getrlimit(resource.RLIMIT_DATA)
        limits = [each for each in (int(file.read()), inherited) if each != resource.RLIM_INFINITY]
        resource.setrlimit(resource.RLIMIT_DATA, (min(limits), hard))
    with contextlib.suppress(OSError), open("/proc/self/oom_score_adj", "w") as file:  # noqa: PTH123
        file.write("1000")


def kill_descendants() -> None:
    with contextlib.suppress(ChildProcessError):  # no child is left
        while True:
            if os.waitpid(-1, os.WNOHANG)[0]:
                continue
            import psutil  # late: most runs leave nothing

            for process in psutil.Process().children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    process.kill()
            os.waitpid(-1, 0)


def become_the_run() -> None:
    """In a fork of the supervisor."""
    for number in _AWAITED:
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    # The terminal is only the supervisor's lifeline. A command that would prompt on it must fail, not wait.
    os.setsid()
    os.dup2(os.open(os.devnull, os.O_RDWR), 0)


def supervise(folder: str, start: Callable[[], int]) -> int:
    """`start` returns the id of a child. The result is that child's exit code."""
    adopt_orphans()
    limit_memory(folder)
    signal.pthread_sigmask(signal.SIG_BLOCK, _AWAITED)
    for number in _AWAITED:
        signal.signal(number, lambda *_: None)  # an ignored signal is never delivered, and SIGHUP comes ignored
    with open(f"{folder}/{PID_FILE}", "w") as file:  # noqa: PTH123
        file.write(str(os.getpid()))
    child = start()
    try:
        while signal.sigwait(_AWAITED) == signal.SIGCHLD:
            ended, status = os.waitpid(child, os.WNOHANG)
            if ended:
                code = os.waitstatus_to_exitcode(status)
                return code if code >= 0 else 128 - code
        return 128 + signal.SIGTERM
    finally:
        kill_descendants()


def _spawn_command() -> int:
    if not (pid := os.fork()):
        become_the_run()
        os.execv(sys.argv[2], sys.argv[2:])
    return pid


if __name__ == "__main__":
    sys.exit(supervise(sys.argv[1], _spawn_command))
