"""Validates a hold and adds it to ansible_facts.rolecall_holds, which the role `store` reads."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleActionFail
from ansible.plugins.action import ActionBase

from ..plugin_utils.reporting import check_reason

_ARGUMENTS = {
    "step": {"type": "list", "elements": "str", "required": True},
    "reason": {"type": "str", "required": True},
    "message": {"type": "str", "required": True},
}


def _steps_begun(tasks: Any) -> Iterator[str]:
    """Yields each `store_step.name` in a list of tasks. Holds match on that name, and not on the file's."""
    for task in tasks or []:
        if isinstance(step := task.get("vars", {}).get("store_step"), dict):
            yield step.get("name", "")
        yield from _steps_begun(task.get("block"))


class ActionModule(ActionBase):
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        _, hold = self.validate_argument_spec(_ARGUMENTS)
        check_reason("reason", hold["reason"])
        variables = task_vars or {}
        dependencies = self._task._role.get_all_dependencies() if self._task._role else []
        roles = [each.get_role_path() for each in dependencies]
        roles += [variables.get("role_path"), *variables.get("ansible_parent_role_paths", [])]
        files = {file.stem: file for role in filter(None, roles) for file in Path(role, "tasks/steps").glob("*.yml")}
        taken = [step["name"] for step in variables.get("store_steps_taken", [])]
        for name in hold["step"]:
            if name not in files:
                choices = ", ".join(sorted(files)) or "none, so put the task in the tasks/main.yml of a store's role"
                raise AnsibleActionFail(f"step: there is no file tasks/steps/{name}.yml. The steps are: {choices}")
            if name not in _steps_begun(self._loader.load_from_file(str(files[name]))):
                raise AnsibleActionFail(
                    f"step: tasks/steps/{name}.yml cannot be held. It must start with begin_step.yml, "
                    f"with store_step.name set to {name}"
                )
            if name in taken:
                raise AnsibleActionFail(f"step: {name} has already run. Move this task above that step")
        return {
            "changed": False,
            "ansible_facts": {"rolecall_holds": [*variables.get("ansible_facts", {}).get("rolecall_holds", []), hold]},
        }
