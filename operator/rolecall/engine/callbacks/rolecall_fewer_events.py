"""Drops ansible-runner's event for the start of a task on a host, on both engines.

It is a third of all events, and tells the operator nothing that the event for the start of the task has not.
"""

import datetime
from typing import Any

from ansible.plugins import loader
from ansible.plugins.callback import CallbackBase


def _only_start_the_clock(callback: Any, host: Any, task: Any) -> None:
    callback._host_start[host.get_name()] = datetime.datetime.now(datetime.UTC)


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
