"""The fork server. Its standard input is a socket to the operator, and it ends when that closes."""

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
    from rolecall.engine.warm import fork, freshness, memory  # noqa: F401  (fork: for the runs)

    stamps = freshness.Stamps(began)
    memory.keep_in(folder / "learnt")
    signal.signal(signal.SIGCHLD, _reap)
    control = socket.socket(fileno=0)
    gc.collect()
    while True:
        select.select([control], [], [])
        if stamps.outdated():  # the request stays in the socket for the new process
            os.execv(sys.executable, sys.orig_argv)
        message, descriptors, _, _ = socket.recv_fds(control, 1, 3)
        if not message:
            return
        memory.take_in()
        began = time.time_ns()
        if preload.what_runs_asked_for():
            stamps = freshness.Stamps(began)
        gc.freeze()  # a collection in the fork would touch, and so copy, every page
        if not os.fork():
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            control.detach()
            _supervise(*descriptors)
        for descriptor in descriptors:
            os.close(descriptor)


def _reap(*_: object) -> None:
    """Ignoring the signal would do too, but the runs' CPU time would then be counted nowhere."""
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _supervise(terminal: int, output: int, line_descriptor: int) -> NoReturn:
    try:
        os.login_tty(terminal)
        os.dup2(output, 1)
        os.dup2(output, 2)
        os.close(output)
        line = socket.socket(fileno=line_descriptor)
        line.sendall(b"%d" % os.getpid())
        with line.makefile("rb") as stream:
            request = json.load(stream)

        def start() -> int:
            if not (pid := os.fork()):
                line.close()
                _run(request["arguments"], request["environment"], Path(request["folder"]))
            return pid

        line.sendall(b"%d" % supervisor.supervise(request["folder"], start))
    finally:
        os._exit(0)


def _run(arguments: list[str], environment: dict[str, str], folder: Path) -> NoReturn:
    from rolecall.engine.warm import fork

    code = 250
    try:
        supervisor.become_the_run()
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
