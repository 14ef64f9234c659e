"""Marks Jinja as unsafe in error messages, paths and names, which ansible-core 2.18 would otherwise evaluate.

An error message can quote untrusted text, and `rescue` or `register` turns the message into a variable. The names of
roles and plays become variables too. `include_tasks` renders a file name a second time after resolving it to a path.
"""

import functools
import os
from collections.abc import Callable
from typing import Any

from ansible.errors import AnsibleError
from ansible.executor.task_executor import TaskExecutor
from ansible.parsing.dataloader import DataLoader
from ansible.playbook.play import Play
from ansible.playbook.role import Role
from ansible.plugins.callback import CallbackBase
from ansible.utils.unsafe_proxy import AnsibleUnsafe

from rolecall.engine.injection_guards import unsafe_mark

_KEYS_SET_BY_THE_ROLE = ("ansible_facts", "ansible_loop", "false_condition", "include", "include_args", "results")


def _mark_failure(result: Any) -> Any:
    if not isinstance(result, dict):
        return result
    for item_result in result["results"] if isinstance(result.get("results"), list) else ():
        _mark_failure(item_result)
    if any(map(result.get, ("failed", "skipped", "unreachable"))):
        for name in result.keys() - {*_KEYS_SET_BY_THE_ROLE, result.get("ansible_loop_var")}:
            result[name] = unsafe_mark.map_strings(result[name], unsafe_mark.mark_if_jinja)
    return result


def _with_result_marked(function: Callable[..., Any], mark: Callable[[Any], Any]) -> Callable[..., Any]:
    return functools.wraps(function)(lambda *arguments, **options: mark(function(*arguments, **options)))


def _keeping_marks(find_path: Callable[..., str]) -> Callable[..., str]:
    @functools.wraps(find_path)
    def find(*arguments: Any, **options: Any) -> Any:
        path = find_path(*arguments, **options)
        return unsafe_mark.mark_if_jinja(path) if any(isinstance(each, AnsibleUnsafe) for each in arguments) else path

    return find


def _with_marking_action(found: tuple[Any, Any]) -> tuple[Any, Any]:
    """Marks the action's result at once, because `failed_when` and `until` see it before the task ends."""
    found[0].run = _with_result_marked(found[0].run, _mark_failure)
    return found


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "notification"
    CALLBACK_NAME = "rolecall_result_guard"
    CALLBACK_NEEDS_ENABLED = False

    def __init__(self) -> None:
        super().__init__()
        self.disabled = True  # this plugin only patches Ansible, and needs no events
        if "ROLECALL_GUARD_TEXT" not in os.environ:
            return
        for owner, name, mark in (
            (TaskExecutor, "run", _mark_failure),
            (TaskExecutor, "_execute", _mark_failure),  # a loop registers each item's result for the next
            (TaskExecutor, "_get_action_handler_with_module_context", _with_marking_action),
            (AnsibleError, "__str__", unsafe_mark.mark_if_jinja),
            (Role, "get_name", unsafe_mark.mark_if_jinja),
            (Play, "get_validated_value", unsafe_mark.mark_if_jinja),  # it turns a list into a string
        ):
            setattr(owner, name, _with_result_marked(getattr(owner, name), mark))
        DataLoader.path_dwim = _keeping_marks(DataLoader.path_dwim)
        DataLoader.path_dwim_relative = _keeping_marks(DataLoader.path_dwim_relative)
