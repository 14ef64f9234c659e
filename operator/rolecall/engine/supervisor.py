"""Runs a command, and leaves none of its descendants behind.

Ansible's workers start sessions of their own and async tasks detach, so a signal to the process group misses them.
As their subreaper this process still finds them. It ends them when the command exits, on SIGTERM from the engine,
and on the SIGHUP that the death of the operator brings. Started as a script: `supervisor.py PID_FILE COMMAND...`.
"""

import contextlib
import ctypes
import os
import signal
import sys

_PR_SET_CHILD_SUBREAPER = 36
_STOP_SIGNALS = {signal.SIGTERM, signal.SIGHUP, signal.SIGINT}


def adopt_orphans() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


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


def supervise(pid_file: str, command: list[str]) -> int:
    adopt_orphans()
    awaited = {*_STOP_SIGNALS, signal.SIGCHLD}
    signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
    for number in awaited:
        signal.signal(number, lambda *_: None)  # an ignored signal is never delivered, and SIGHUP comes ignored
    with open(pid_file, "w") as file:  # noqa: PTH123
        file.write(str(os.getpid()))
    child = os.posix_spawn(command[0], command, os.environ, setsigmask=(), setsigdef=awaited)
    try:
        while signal.sigwait(awaited) == signal.SIGCHLD:
            ended, status = os.waitpid(child, os.WNOHANG)
            if ended:
                code = os.waitstatus_to_exitcode(status)
                return code if code >= 0 else 128 - code
        return 128 + signal.SIGTERM
    finally:
        kill_descendants()


if __name__ == "__main__":
    sys.exit(supervise(sys.argv[1], sys.argv[2:]))
