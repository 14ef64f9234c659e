"""Makes ansible-runner's callback send less, on both engines.

The event for the start of a task on a host is dropped. It is a third of all events, and tells the operator nothing that
the event for the start of the task has not.

If nobody reads what a run prints, the events of a task that succeeds or is skipped are brief: nothing is printed, and
they have only the task and whether it changed something. A failure and a message for the operator are always whole.
"""

import base64
import datetime
import json
import os
import sys
from typing import Any

from ansible.plugins import loader
from ansible.plugins.callback import CallbackBase
from ansible.utils.display import Display

BRIEF = "ROLECALL_BRIEF_EVENTS"  # set by workspace.py to the actions whose results are needed all the same


def _only_start_the_clock(callback: Any, host: Any, task: Any) -> None:
    callback._host_start[host.get_name()] = datetime.datetime.now(datetime.UTC)


def _marked(data: dict[str, Any]) -> str:
    """ansible-runner's notation for data in the output. An event ends where the next data begins."""
    text = base64.b64encode(json.dumps(data).encode()).decode()
    return f"\x1b[K{text}\x1b[{len(text)}D\x1b[K"


def _send(event: str, task: Any, **data: Any) -> None:
    data |= {"task": task.name or task.action, "task_path": task.get_path()}
    data |= {"role": task._role._role_name} if task._role else {}
    with Display()._lock:
        sys.stdout.write(_marked({"event": event, "uuid": "brief", "event_data": data}) + _marked({}))
        sys.stdout.flush()


def _make_brief(events: Any, whole_actions: list[str]) -> None:
    send_whole = events.v2_runner_on_ok

    def on_ok(callback: Any, result: Any) -> None:
        if (result._task.resolved_action or result._task.action) in whole_actions:
            send_whole(callback, result)
        else:
            duration = callback._get_result_timing_data(result)[-1]
            _send("runner_on_ok", result._task, res={"changed": result.is_changed()}, duration=duration)

    events.v2_runner_on_ok = on_ok
    events.v2_playbook_on_task_start = lambda _, task, is_conditional: _send("playbook_on_task_start", task)
    events.v2_runner_on_skipped = lambda _, result: _send("runner_on_skipped", result._task)
    events.v2_runner_item_on_ok = events.v2_runner_item_on_skipped = lambda *_: None


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "notification"
    CALLBACK_NAME = "rolecall_fewer_events"
    CALLBACK_NEEDS_ENABLED = False

    def __init__(self) -> None:
        super().__init__()
        self.disabled = True  # this plugin only patches ansible-runner's, and needs no events
        if events := loader.callback_loader.get("awx_display", class_only=True):
            events.v2_runner_on_start = _only_start_the_clock
            if whole_actions := os.environ.pop(BRIEF, "").split():  # not for a playbook that a task starts
                _make_brief(events, whole_actions)
