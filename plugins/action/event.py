"""Validates an Event and returns it. The operator reads it from the task's result and posts it."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from ..plugin_utils.reporting import check_reason

_ARGUMENTS = {
    "reason": {"type": "str", "required": True},
    "message": {"type": "str", "required": True},
    "type": {"type": "str", "choices": ["Normal", "Warning"], "default": "Normal"},
}


class ActionModule(ActionBase):
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        _, event = self.validate_argument_spec(_ARGUMENTS)
        check_reason("reason", event["reason"])
        return {"changed": False, "event": event}
