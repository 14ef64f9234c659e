"""An Ansible callback that pauses the run before and after each task, until the drill lets it continue.

This lets the drill kill a run exactly between two tasks. gate.py is the other end of the socket.
"""

import json
import os
import socket
from pathlib import Path
from typing import Any

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "notification"
    CALLBACK_NAME = "rolecall_gate"
    CALLBACK_NEEDS_ENABLED = False

    _socket: socket.socket | None = None

    def v2_playbook_on_start(self, playbook: Any) -> None:
        token = json.loads(Path(os.environ["KUBECONFIG"]).read_bytes())["users"][0]["user"].get("token")
        self._socket = socket.create_connection(("127.0.0.1", int(os.environ["ROLECALL_DRILL_GATE"])))
        self._send_and_wait(token)

    def v2_runner_on_start(self, host: Any, task: Any) -> None:
        self._send_and_wait({"task": task.name or task.action, "place": task.get_path()})

    def v2_runner_on_ok(self, result: Any) -> None:
        self._send_and_wait({"changed": result.is_changed()})

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        # A failed `command` still reports "changed", so ignore that. The drill's proxy sees any real write.
        self._send_and_wait({"changed": False})

    def _send_and_wait(self, message: object) -> None:
        assert self._socket
        self._socket.sendall(json.dumps(message).encode() + b"\n")
        if not self._socket.recv(1):
            os._exit(1)  # the drill has exited
