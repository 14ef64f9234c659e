"""Stops a run on ansible-core 2.18 before the first task of a bundled role, or of a copy of one.

On 2.18 a template returns numbers as strings, so the roles' arithmetic on slots and quorums would be wrong.
"""

import os
import sys
from typing import Any

from ansible.plugins.callback import CallbackBase

_AUTHOR = "The rolecall maintainers"


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "notification"
    CALLBACK_NAME = "rolecall_role_guard"
    CALLBACK_NEEDS_ENABLED = False

    def v2_runner_on_ok(self, result: Any) -> None:
        """Does nothing. The inherited method would have the result copied, for the older form of callback."""

    def v2_playbook_on_task_start(self, task: Any, is_conditional: bool) -> None:
        galaxy_info = task._role and task._role._metadata and task._role._metadata.galaxy_info
        if isinstance(galaxy_info, dict) and galaxy_info.get("author") == _AUTHOR:
            self._display.error(
                f"The role {task._role.get_name()} gives wrong results on ansible-core 2.18. "
                "Add `ansibleCore: current` to the watch.",
                wrap_text=False,
            )
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(1)
