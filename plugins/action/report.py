"""Validates a report and returns it. The operator reads it from the task's result, so no module has to run."""

from __future__ import annotations

import re
from typing import Any

from ansible.errors import AnsibleActionFail
from ansible.plugins.action import ActionBase

from rolecall.config import durations

from ..plugin_utils import checks
from ..plugin_utils.reporting import check_reason

_CONDITION = {
    "type": {"type": "str", "required": True},
    "status": {"type": "raw", "required": True},
    "reason": {"type": "str", "required": True},
    "message": {"type": "str", "default": ""},
}
_METRIC = {
    "name": {"type": "str", "required": True},
    "help": {"type": "str", "default": ""},
    "value": {"type": "float"},
    "since": {"type": "float"},
}
_ARGUMENTS = {
    "ready": {"type": "bool"},
    "stalled": {"type": "bool"},
    "reason": {"type": "str"},
    "message": {"type": "str"},
    "status": {"type": "dict"},
    "conditions": {"type": "list", "elements": "dict", "options": _CONDITION},
    "requeue_after": {"type": "str"},
    "ahead": {"type": "list", "elements": "str"},
    "wants_turn": {"type": "bool"},
    "metrics": {"type": "list", "elements": "dict", "options": _METRIC},
    "checks": {"type": "raw"},
}
_SET_BY_THE_LOOP = ("Ready", "Reconciling", "Stalled", "Paused")


class ActionModule(ActionBase):
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        _, arguments = self.validate_argument_spec(_ARGUMENTS)
        report = {name: value for name, value in arguments.items() if value is not None}
        if report.get("ready") and report.get("stalled"):
            raise AnsibleActionFail("ready and stalled cannot both be true; leave one out")
        if "reason" in report:
            check_reason("reason", report["reason"])
        try:
            durations.parse(report.get("requeue_after", "1s"))
        except ValueError:
            raise AnsibleActionFail(
                f"requeue_after: write a number with a unit, such as 5s, not {report['requeue_after']}"
            ) from None
        for name in ("conditions", "observedGeneration"):
            if name in report.get("status", {}):
                raise AnsibleActionFail(
                    f"status.{name} is written by the operator; use the options ready, stalled and conditions"
                )
        for condition in report.get("conditions", []):
            _check_condition(condition)
        for metric in report.get("metrics", []):
            _check_metric(metric)
        if given := report.pop("checks", None):
            entries = given if isinstance(given, list) else [given]
            environment: dict[str, Any] = {}
            self._compute_environment_string(environment)
            checks.hand_over([checks.validated(each, self._task.collections, environment) for each in entries])
        return {"changed": False, "report": report}


def _check_condition(condition: dict[str, Any]) -> None:
    if condition["type"] in _SET_BY_THE_LOOP:
        raise AnsibleActionFail(f"conditions: {condition['type']} is set by the operator; use ready and stalled")
    condition["status"] = str(condition["status"]).capitalize()
    if condition["status"] not in ("True", "False", "Unknown", "Absent"):
        raise AnsibleActionFail(f"conditions: the status of {condition['type']} must be true, false, Unknown or Absent")
    check_reason(f"conditions: the reason of {condition['type']}", condition["reason"])


def _check_metric(metric: dict[str, Any]) -> None:
    if not re.fullmatch(r"[a-z_][a-z0-9_]*", metric["name"]):
        raise AnsibleActionFail(f"metrics: {metric['name']} is not a valid name; write one like shop_orders_waiting")
    if (metric["value"] is None) == (metric["since"] is None):
        raise AnsibleActionFail(f"metrics: give {metric['name']} either value or since")
