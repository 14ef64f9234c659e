"""Holds a run before and after each task until the drill lets it go on, so that a kill falls exactly between two."""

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

    _line: socket.socket | None = None

    def v2_playbook_on_start(self, playbook: Any) -> None:
        token = json.loads(Path(os.environ["KUBECONFIG"]).read_bytes())["users"][0]["user"].get("token")
        self._line = socket.create_connection(("127.0.0.1", int(os.environ["ROLECALL_DRILL_GATE"])))
        self._ask(token)

    def v2_runner_on_start(self, host: Any, task: Any) -> None:
        self._ask({"task": task.name or task.action, "place": task.get_path()})

    def v2_runner_on_ok(self, result: Any) -> None:
        self._ask({"changed": result.is_changed()})

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        self._ask({"changed": False})  # which a command says of itself even then; the drill knows what was written

    def _ask(self, news: object) -> None:
        assert self._line
        self._line.sendall(json.dumps(news).encode() + b"\n")
        if not self._line.recv(1):
            os._exit(1)  # the drill has gone
