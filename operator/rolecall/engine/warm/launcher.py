"""Starts a fork server from the operator, and lets ansible-runner treat a fork as a process that it spawned."""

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

from rolecall.engine.output import OutputLimiter
from rolecall.engine.warm import protocol

_START_TIMEOUT = 120.0
_READ_INTERVAL_MS, _MUCH_OUTPUT = 100, 2**15
_RETRY_AFTER_FAILURE = 60.0


class Unavailable(Exception):
    """The server could not start the run. Nothing has run yet, so stock Ansible can take over."""


class Fork(pexpect.fdpexpect.fdspawn):
    """A run that the server has forked, with the parts of `pexpect.spawn` that ansible-runner uses."""

    def __init__(self, terminal: int, output: int, channel: socket.socket, pid: int) -> None:
        super().__init__(output, encoding="utf-8", codec_errors="replace", use_poll=True, maxread=2**16)
        self.delayafterread = None
        self._terminal = terminal
        self.pid = pid
        self._channel = channel
        self._ended = select.poll()
        self._ended.register(channel, select.POLLIN)
        self._last_read = ""

    def read_nonblocking(self, size: int = 1, timeout: float | None = -1) -> str:
        """Lets events gather, since waking up costs more than reading them, unless the run ends or prints much."""
        if len(self._last_read) < _MUCH_OUTPUT:
            self._ended.poll(_READ_INTERVAL_MS)
        self._last_read = str(super().read_nonblocking(size, timeout))
        return self._last_read

    def isalive(self) -> bool:
        # Once the output has ended, the exit code is all that is left to wait for.
        return not self._ended.poll(100 if self.flag_eof else 0)

    def close(self) -> None:
        if self.closed:
            return
        os.close(self._terminal)  # sends SIGHUP to the supervisor, which kills the run if it is still going
        code = self._channel.recv(16)
        self.exitstatus = int(code) if code else None
        self._channel.close()
        super().close()


class Program(str):
    """The program name given to ansible-runner. It carries the fork and the output limiter through to `_spawn`."""

    fork: Fork | None  # set if the server has already started the run
    output: OutputLimiter


def _spawn(program: str, *arguments: Any, **options: Any) -> Any:
    if not isinstance(program, Program):
        return pexpect.spawn(program, *arguments, **options)
    return program.output.attach(program.fork or pexpect.spawn(str(program), *arguments, **options))


# Patch ansible-runner's pexpect. The alternative, a small client program, would cost a fork of the operator and a
# Python start-up for each run.
ansible_runner.runner.pexpect = types.SimpleNamespace(**{**vars(pexpect), "spawn": _spawn})


class Server:
    """One fork server. Ansible reads its settings at import, so each distinct environment needs its own server."""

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
            if time.monotonic() < self._failed_at + _RETRY_AFTER_FAILURE and self._failure:
                raise Unavailable(self._failure)
            fork = self._request_fork(request, stop)
            if not fork and not stop.is_set():
                self.close()
                self._start()
                fork = self._request_fork(request, stop)
            if not fork and stop.is_set():
                raise Unavailable("the run was stopped while the fork server was starting")
            if not fork:
                last_log_line = (self._folder / "log").read_text(errors="replace").strip().rpartition("\n")[2]
                self._failure, self._failed_at = f"the fork server does not start: {last_log_line}", time.monotonic()
                raise Unavailable(self._failure)
        return fork

    def close(self) -> None:
        """Kills the server. Runs in progress continue, because each has its own supervisor."""
        self._control.close()
        self._process.kill()
        self._process.wait()

    def remove(self) -> None:
        self.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _start(self) -> None:
        self._control, server_end = socket.socketpair()
        with server_end, (self._folder / "log").open("w") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "rolecall.engine.warm.server", str(self._folder)],
                cwd=self._project,
                env=self._environment,
                stdin=server_end.fileno(),
                stdout=log,
                stderr=log,
                start_new_session=True,  # Ctrl-C is for the operator, which lets runs finish
            )

    def _request_fork(self, request: bytes, stop: threading.Event) -> Fork | None:
        terminal, their_terminal = os.openpty()
        output, their_output = socket.socketpair()
        channel, their_channel = socket.socketpair()
        with contextlib.suppress(OSError):
            with their_output, their_channel, open(their_terminal):  # noqa: PTH123
                socket.send_fds(
                    self._control, [protocol.RUN], [their_terminal, their_output.fileno(), their_channel.fileno()]
                )
            if pid := _await_pid(channel, stop):
                channel.sendall(request)
                channel.shutdown(socket.SHUT_WR)
                return Fork(terminal, output.detach(), channel, pid)
        channel.close()
        output.close()
        os.close(terminal)
        return None


def _await_pid(channel: socket.socket, stop: threading.Event) -> int | None:
    """Waits for the fork to send its PID. This can take long if the server is still importing Ansible."""
    deadline = time.monotonic() + _START_TIMEOUT
    channel.settimeout(0.2)
    while time.monotonic() < deadline and not stop.is_set():
        with contextlib.suppress(TimeoutError):
            answer = channel.recv(16)
            channel.settimeout(None)
            return int(answer) if answer else None
    return None
