"""The fork server's supervisors. Each forks a run, kills what it leaves behind, and then waits for another request.

A supervisor holds nothing of a run but its command line and environment. Using it again saves a fork of the server.
"""

import contextlib
import json
import os
import select
import signal
import socket
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from rolecall.engine import supervisor
from rolecall.engine.warm import fork, protocol

_IDLE = b"."


class Supervisors:
    """The server's connections to its supervisors."""

    def __init__(self, control: socket.socket) -> None:
        self._control = control
        self._connections: list[socket.socket] = []

    def start_run(self, descriptors: Sequence[int]) -> None:
        for connection in select.select(self._connections, [], [], 0)[0]:
            with contextlib.suppress(OSError):
                if connection.recv(1) == _IDLE and socket.send_fds(connection, [protocol.RUN], descriptors):
                    return
            self._connections.remove(connection)  # it has ended
            connection.close()
        ours, theirs = socket.socketpair()
        self._connections.append(ours)
        with theirs:
            if not os.fork():
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                self._control.detach()
                self.retire()
                _serve(theirs, descriptors)

    def retire(self) -> None:
        """Makes each supervisor exit after its run, so that later runs get what the server has loaded since."""
        while self._connections:
            self._connections.pop().close()


def _serve(server: socket.socket, descriptors: Sequence[int]) -> NoReturn:
    try:
        while descriptors and _supervise(server, *descriptors) == 0:
            supervisor.await_hangup()
            server.sendall(_IDLE)
            descriptors = socket.recv_fds(server, 1, 3)[1]
    finally:
        os._exit(0)


def _supervise(server: socket.socket, terminal: int, output: int, channel_descriptor: int) -> int:
    """Reads the request, forks the run, supervises it, and reports its exit code."""
    os.login_tty(terminal)
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.close(output)
    with socket.socket(fileno=channel_descriptor) as channel:
        channel.sendall(b"%d" % os.getpid())
        with channel.makefile("rb") as stream:
            request = json.load(stream)

        def start() -> int:
            if not (pid := os.fork()):
                channel.close()
                server.close()
                _run(request["arguments"], request["environment"], Path(request["folder"]))
            return pid

        code = supervisor.supervise(request["folder"], start)
        os.dup2(0, 1)  # ends the output
        os.dup2(0, 2)
        channel.sendall(b"%d" % code)
        return code


def _run(arguments: list[str], environment: dict[str, str], folder: Path) -> NoReturn:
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
