"""The fork server. Its standard input is a socket to the operator, and it exits when that socket closes."""

import contextlib
import gc
import json
import os
import select
import signal
import socket
import sys
import time
import traceback
from pathlib import Path
from typing import NoReturn

from rolecall.engine import supervisor


def serve(folder: Path) -> None:
    gc.disable()
    began = time.time_ns()
    from rolecall.engine.warm import preload  # first, as it sets Ansible up

    preload.everything()
    from rolecall.engine.warm import cache, change_detection, fork  # noqa: F401  (fork is preloaded)

    snapshot = change_detection.FileSnapshot(began)
    cache.use_folder(folder / "cache")
    signal.signal(signal.SIGCHLD, _reap)
    control = socket.socket(fileno=0)
    while True:
        select.select([control], [], [])
        if snapshot.has_changed():  # restart; the request stays in the socket for the new process
            os.execv(sys.executable, sys.orig_argv)
        message, descriptors, _, _ = socket.recv_fds(control, 1, 3)
        if not message:
            return
        cache.load_from_runs()
        began = time.time_ns()
        if preload.modules_used_by_runs():
            snapshot = change_detection.FileSnapshot(began)
        gc.freeze()  # garbage collection in the fork would write to every page, and so copy it
        if not os.fork():
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            control.detach()
            _supervise(*descriptors)
        for descriptor in descriptors:
            os.close(descriptor)


def _reap(*_: object) -> None:
    """Reaps finished forks. Ignoring SIGCHLD would do that too, but their CPU time would not be accounted."""
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _supervise(terminal: int, output: int, channel_descriptor: int) -> NoReturn:
    """In the first fork: reads the request, forks the run, supervises it, and reports its exit code."""
    try:
        os.login_tty(terminal)
        os.dup2(output, 1)
        os.dup2(output, 2)
        os.close(output)
        channel = socket.socket(fileno=channel_descriptor)
        channel.sendall(b"%d" % os.getpid())
        with channel.makefile("rb") as stream:
            request = json.load(stream)

        def start() -> int:
            if not (pid := os.fork()):
                channel.close()
                _run(request["arguments"], request["environment"], Path(request["folder"]))
            return pid

        channel.sendall(b"%d" % supervisor.supervise(request["folder"], start))
    finally:
        os._exit(0)


def _run(arguments: list[str], environment: dict[str, str], folder: Path) -> NoReturn:
    from rolecall.engine.warm import fork

    code = 250
    try:
        supervisor.detach_from_supervisor()
        code = fork.run_playbook(arguments, environment, folder)
    except BaseException:
        traceback.print_exc()
    finally:
        with contextlib.suppress(OSError):
            sys.stdout.flush()
            sys.stderr.flush()
        os._exit(code)


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
