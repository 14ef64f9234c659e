"""Runs a command, and kills all its descendants when it ends. Usage: `supervisor.py RUN_FOLDER COMMAND...`.

Ansible's workers start their own sessions and async tasks detach, so a signal to the process group would miss them.
This process is their subreaper, so it still finds them. It kills them when the command exits, on SIGTERM from the
engine, and on the SIGHUP that it gets when the operator dies.
"""

import contextlib
import ctypes
import os
import resource
import signal
import sys
from collections.abc import Callable

_LIBC, _PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = ctypes.CDLL(None), 1, 36
_HANDLED_SIGNALS = {signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGCHLD}
PID_FILE, MEMORY_FILE = "pid", "memory"


def adopt_orphans() -> None:
    if sys.platform == "linux":
        _LIBC.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def limit_memory(folder: str) -> None:
    """Limits each process of the run to the bytes in MEMORY_FILE, and makes the OOM killer pick them first."""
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
            import psutil  # imported late, because most runs leave no process behind

            for process in psutil.Process().children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    process.kill()
            os.waitpid(-1, 0)


def detach_from_supervisor() -> None:
    """Resets signals, session and stdin in the supervisor's child, before that runs Ansible."""
    if sys.platform == "linux":  # Ansible must not go on if the supervisor is killed
        _LIBC.prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL), 0, 0, 0)
    for number in _HANDLED_SIGNALS:
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    # The terminal exists only to send the supervisor SIGHUP. A command that prompts on it must fail, not hang.
    os.setsid()
    os.dup2(os.open(os.devnull, os.O_RDWR), 0)


def supervise(folder: str, start: Callable[[], int]) -> int:
    """Calls `start`, which returns a child's PID, waits for that child, and returns its exit code."""
    adopt_orphans()
    limit_memory(folder)
    signal.pthread_sigmask(signal.SIG_BLOCK, _HANDLED_SIGNALS)
    for number in _HANDLED_SIGNALS:
        signal.signal(number, lambda *_: None)  # SIGHUP is inherited as ignored, and so would not be delivered
    with open(f"{folder}/{PID_FILE}", "w") as file:  # noqa: PTH123
        file.write(str(os.getpid()))
    child = start()
    try:
        while signal.sigwait(_HANDLED_SIGNALS) == signal.SIGCHLD:
            ended, status = os.waitpid(child, os.WNOHANG)
            if ended:
                code = os.waitstatus_to_exitcode(status)
                return code if code >= 0 else 128 - code
        return 128 + signal.SIGTERM
    finally:
        kill_descendants()


def await_hangup() -> None:
    """Waits until the engine has closed the terminal of a run that has ended. It sends no signal after that."""
    signal.sigwait({signal.SIGHUP})
    for number in signal.sigpending() & _HANDLED_SIGNALS:
        signal.sigwait({number})


def _spawn_command() -> int:
    if not (pid := os.fork()):
        detach_from_supervisor()
        os.execv(sys.argv[2], sys.argv[2:])
    return pid


if __name__ == "__main__":
    sys.exit(supervise(sys.argv[1], _spawn_command))
