"""Marks the Jinja in error messages, paths and names, which ansible-core 2.18 leaves unmarked and then renders.

A message quotes the text that a task failed on, and `rescue` or `register` makes a variable of it. So are the names of
a role and a play. `include_tasks` renders its file's name once more after it has made a path of it.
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

from rolecall.engine import narrow_mark

_GIVEN_BY_THE_ROLE = ("ansible_facts", "ansible_loop", "false_condition", "include", "include_args", "results")


def _mark_failure(result: Any) -> Any:
    if not isinstance(result, dict):
        return result
    for of_item in result["results"] if isinstance(result.get("results"), list) else ():
        _mark_failure(of_item)
    if any(map(result.get, ("failed", "skipped", "unreachable"))):
        for name in result.keys() - {*_GIVEN_BY_THE_ROLE, result.get("ansible_loop_var")}:
            result[name] = narrow_mark.with_texts(result[name], narrow_mark.if_jinja)
    return result


def _followed_by(function: Callable[..., Any], mark: Callable[[Any], Any]) -> Callable[..., Any]:
    return functools.wraps(function)(lambda *arguments, **options: mark(function(*arguments, **options)))


def _keeping_marks(find_path: Callable[..., str]) -> Callable[..., str]:
    @functools.wraps(find_path)
    def find(*arguments: Any, **options: Any) -> Any:
        path = find_path(*arguments, **options)
        return narrow_mark.if_jinja(path) if any(isinstance(each, AnsibleUnsafe) for each in arguments) else path

    return find


def _with_marking_action(found: tuple[Any, Any]) -> tuple[Any, Any]:
    """`failed_when` and `until` see the action's result before the task has ended."""
    found[0].run = _followed_by(found[0].run, _mark_failure)
    return found


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "notification"
    CALLBACK_NAME = "rolecall_result_guard"
    CALLBACK_NEEDS_ENABLED = False

    def __init__(self) -> None:
        super().__init__()
        self.disabled = True  # it needs to hear of no event
        if "ROLECALL_GUARD_TEXT" not in os.environ:
            return
        for owner, name, mark in (
            (TaskExecutor, "run", _mark_failure),
            (TaskExecutor, "_execute", _mark_failure),  # a loop registers each item's result for the next
            (TaskExecutor, "_get_action_handler_with_module_context", _with_marking_action),
            (AnsibleError, "__str__", narrow_mark.if_jinja),
            (Role, "get_name", narrow_mark.if_jinja),
            (Play, "get_validated_value", narrow_mark.if_jinja),  # it makes text of a list
        ):
            setattr(owner, name, _followed_by(getattr(owner, name), mark))
        DataLoader.path_dwim = _keeping_marks(DataLoader.path_dwim)
        DataLoader.path_dwim_relative = _keeping_marks(DataLoader.path_dwim_relative)
