"""Ends the run at `operator_sdk.util.requeue_after`, before the next task can start."""

import os
import sys
from typing import Any

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "notification"
    CALLBACK_NAME = "rolecall_requeue"
    CALLBACK_NEEDS_ENABLED = False

    def v2_runner_on_ok(self, result: Any) -> None:
        """Runs after ansible-runner's callback, so the task's event has already been written."""
        task = result.task if hasattr(result, "task") else result._task  # 2.18 has only the latter
        if task.resolved_action == "operator_sdk.util.requeue_after":
            sys.stdout.flush()
            os._exit(0)
