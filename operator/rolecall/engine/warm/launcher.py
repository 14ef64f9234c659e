"""Starts a fork server from the operator, and asks it for runs."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from rolecall.engine.warm import protocol
from rolecall.engine.warm.forked_run import ForkedRun
from rolecall.engine.workspace import Workspace

_EVENT_FOLDER = "AWX_ISOLATED_DATA_DIR"  # a warm run writes no event files, but a playbook that a task starts does
_START_TIMEOUT = 120.0
_RETRY_AFTER_FAILURE = 60.0


class Unavailable(Exception):
    """The server could not start the run. Nothing has run yet, so stock Ansible can take over."""


class Server:
    """One fork server. Ansible reads its settings at import, so each distinct environment needs its own server."""

    def __init__(self, folder: Path, workspace: Workspace, environment: Mapping[str, str]) -> None:
        self._folder = folder
        self._project = workspace.project
        self._given = environment
        self._complete = workspace.configure(str(folder), environment, workspace.project).env
        del self._complete[_EVENT_FOLDER]
        self._lock = threading.Lock()
        self._failure = ""
        self._failed_at = 0.0
        self._start()

    def launch(
        self, arguments: Sequence[str], environment: Mapping[str, str], folder: str, stop: threading.Event
    ) -> ForkedRun:
        """`environment` is the one that the server was given, with the run's own variables added."""
        own = dict(environment.items() - self._given.items()) | {_EVENT_FOLDER: folder}
        request = json.dumps({"arguments": arguments, "environment": self._complete | own, "folder": folder}).encode()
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
                env=self._complete | dict.fromkeys(("TMPDIR", "ANSIBLE_LOCAL_TEMP"), str(self._folder)),
                stdin=server_end.fileno(),
                stdout=log,
                stderr=log,
                start_new_session=True,  # Ctrl-C is for the operator, which lets runs finish
            )

    def _request_fork(self, request: bytes, stop: threading.Event) -> ForkedRun | None:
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
                return ForkedRun(terminal, output, channel, pid)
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
