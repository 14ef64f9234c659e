"""Copies a module's result only for a callback that reads it.

Why: Ansible copies each result from the worker to the strategy, and again for each callback. The results of the
Kubernetes modules are whole objects, and a brief event has none of that.

Guard: only for a result that a module has printed, without facts. The task has just built it, so no variable shares any
part of it, and nothing changes it afterwards: `register` takes a copy.
"""

import functools
from typing import Any

from ansible.executor.task_result import TaskResult

from rolecall.engine.warm import in_process_queue

_clean_copy = TaskResult.clean_copy


def install() -> None:
    in_process_queue.reducers[TaskResult] = _without_copying
    TaskResult.clean_copy = lambda result: _CleanedLater(result) if _is_from_module(result) else _clean_copy(result)


def _is_from_module(result: Any) -> bool:
    return "invocation" in result._result and "ansible_facts" not in result._result


def _without_copying(result: Any) -> tuple[Any, ...]:
    shared = {"_result": in_process_queue.Shared(result._result)} if _is_from_module(result) else {}
    return object.__new__, (TaskResult,), vars(result) | shared


class _CleanedLater(TaskResult):
    def __init__(self, original: Any) -> None:
        self._host, self._task, self._task_fields = original._host, original._task, original._task_fields
        self._original = original

    @functools.cached_property
    def _result(self) -> Any:
        return _clean_copy(self._original)._result

    def is_changed(self) -> Any:
        return super().is_changed() if "_result" in vars(self) else self._original.is_changed()
