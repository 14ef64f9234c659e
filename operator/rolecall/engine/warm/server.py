"""The fork server. Its standard input is a socket to the operator, and it exits when that socket closes."""

import contextlib
import gc
import os
import select
import signal
import socket
import sys
import time
from pathlib import Path


def serve(folder: Path) -> None:
    gc.disable()
    began = time.time_ns()
    from rolecall.engine.warm import preload  # first, as it sets Ansible up

    preload.everything()
    from rolecall.engine.warm import cache, change_detection, supervisors

    snapshot = change_detection.FileSnapshot(began)
    cache.use_folder(folder / "cache")
    signal.signal(signal.SIGCHLD, _reap)
    control = socket.socket(fileno=0)
    runs = supervisors.Supervisors(control)
    while True:
        select.select([control], [], [])
        if snapshot.has_changed():  # restart; the request stays in the socket for the new process
            os.execv(sys.executable, sys.orig_argv)
        message, descriptors, _, _ = socket.recv_fds(control, 1, 3)
        if not message:
            return
        if cache.load_from_runs():
            runs.retire()
        began = time.time_ns()
        if preload.modules_used_by_runs():
            snapshot = change_detection.FileSnapshot(began)
        gc.freeze()  # garbage collection in the fork would write to every page, and so copy it
        runs.start_run(descriptors)
        for descriptor in descriptors:
            os.close(descriptor)


def _reap(*_: object) -> None:
    """Reaps finished forks. Ignoring SIGCHLD would do that too, but their CPU time would not be accounted."""
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
