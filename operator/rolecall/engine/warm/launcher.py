"""The operator's side: keeps a fork server alive, and lets ansible-runner follow a fork as if it had spawned it."""

import contextlib
import json
import os
import select
import shutil
import socket
import subprocess
import sys
import threading
import time
import types
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import ansible_runner.runner
import pexpect
import pexpect.fdpexpect

from rolecall.engine.output import Output
from rolecall.engine.warm import protocol

_START_PATIENCE = 120.0
_GATHER = 0.03  # seconds between reads, so that one read takes several events
_REST_AFTER_FAILURE = 60.0


class Unavailable(Exception):
    """The run has not started, and can go to stock Ansible."""


class Fork(pexpect.fdpexpect.fdspawn):
    """As much of `pexpect.spawn` as ansible-runner uses."""

    def __init__(self, terminal: int, output: int, line: socket.socket, pid: int) -> None:
        super().__init__(output, encoding="utf-8", codec_errors="replace", use_poll=True, maxread=2**16)
        self.delayafterread = _GATHER
        self._terminal = terminal
        self.pid = pid
        self._line = line

    def isalive(self) -> bool:
        ended = select.poll()
        ended.register(self._line, select.POLLIN)
        # Once the output has ended, the exit code is all that is left to wait for.
        return not ended.poll(100 if self.flag_eof else 0)

    def close(self) -> None:
        if self.closed:
            return
        os.close(self._terminal)  # if the run is still going, this hangs up on its supervisor, which then ends it
        code = self._line.recv(16)
        self.exitstatus = int(code) if code else None
        self._line.close()
        super().close()


class Program(str):
    """Given to ansible-runner as the program to spawn."""

    fork: Fork | None  # that is running it already
    output: Output


def _spawn(program: str, *arguments: Any, **options: Any) -> Any:
    if not isinstance(program, Program):
        return pexpect.spawn(program, *arguments, **options)
    return program.output.attach(program.fork or pexpect.spawn(str(program), *arguments, **options))


# A program that only passed the request on would cost a fork of the operator and an interpreter start for each run.
ansible_runner.runner.pexpect = types.SimpleNamespace(**{**vars(pexpect), "spawn": _spawn})


class Server:
    """Ansible reads its settings at import, so there is one server for each environment that runs start from."""

    def __init__(self, folder: Path, project: Path, environment: Mapping[str, str]) -> None:
        self._folder = folder
        self._project = project
        self._environment = {**environment, "TMPDIR": str(self._folder), "ANSIBLE_LOCAL_TEMP": str(self._folder)}
        self._lock = threading.Lock()
        self._failure = ""
        self._failed_at = 0.0
        self._start()

    def launch(
        self, arguments: Sequence[str], environment: Mapping[str, str], folder: str, stop: threading.Event
    ) -> Fork:
        request = json.dumps({"arguments": arguments, "environment": environment, "folder": folder}).encode()
        with self._lock:
            if time.monotonic() < self._failed_at + _REST_AFTER_FAILURE and self._failure:
                raise Unavailable(self._failure)
            fork = self._ask(request, stop)
            if not fork and not stop.is_set():
                self.close()
                self._start()
                fork = self._ask(request, stop)
            if not fork and stop.is_set():
                raise Unavailable("the run was stopped while the fork server was starting")
            if not fork:
                last_words = (self._folder / "log").read_text(errors="replace").strip().rpartition("\n")[2]
                self._failure, self._failed_at = f"the fork server does not start: {last_words}", time.monotonic()
                raise Unavailable(self._failure)
        return fork

    def close(self) -> None:
        """Runs under way are not touched: each has a supervisor of its own."""
        self._control.close()
        self._process.kill()
        self._process.wait()

    def remove(self) -> None:
        self.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _start(self) -> None:
        self._control, theirs = socket.socketpair()
        with theirs, (self._folder / "log").open("w") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "rolecall.engine.warm.server", str(self._folder)],
                cwd=self._project,
                env=self._environment,
                stdin=theirs.fileno(),
                stdout=log,
                stderr=log,
                start_new_session=True,  # Ctrl-C is for the operator, which lets runs finish
            )

    def _ask(self, request: bytes, stop: threading.Event) -> Fork | None:
        terminal, their_terminal = os.openpty()
        output, their_output = socket.socketpair()
        line, their_line = socket.socketpair()
        with contextlib.suppress(OSError):
            with their_output, their_line, open(their_terminal):  # noqa: PTH123
                socket.send_fds(
                    self._control, [protocol.RUN], [their_terminal, their_output.fileno(), their_line.fileno()]
                )
            if pid := _await_pid(line, stop):
                line.sendall(request)
                line.shutdown(socket.SHUT_WR)
                return Fork(terminal, output.detach(), line, pid)
        line.close()
        output.close()
        os.close(terminal)
        return None


def _await_pid(line: socket.socket, stop: threading.Event) -> int | None:
    """The server may still be importing Ansible."""
    deadline = time.monotonic() + _START_PATIENCE
    line.settimeout(0.2)
    while time.monotonic() < deadline and not stop.is_set():
        with contextlib.suppress(TimeoutError):
            answer = line.recv(16)
            line.settimeout(None)
            return int(answer) if answer else None
    return None
