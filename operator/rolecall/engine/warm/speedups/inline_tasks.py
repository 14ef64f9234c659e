"""Runs a task in the run's own process.

Why: stock Ansible forks a worker for each task, skipped ones too, and then polls for its result. Each fork copies
thousands of pages, and throws away whatever the task loaded or connected.

Guard: only actions known to leave the process as they found it, in a play with one host. The task gets copies of what
a worker would change, and its messages are pickled and delivered by Ansible's own code, in the usual order.
"""

import contextlib
import copy
import functools
from collections.abc import Iterator
from typing import Any

from ansible.executor import task_queue_manager
from ansible.executor.process import worker
from ansible.plugins import loader, strategy
from ansible.utils.display import Display

from rolecall.engine.warm import api, in_process_queue, module_process, this_run
from rolecall.engine.warm.speedups import inline_modules

BUILTIN_ACTIONS = (
    "assert", "command", "copy", "debug", "fail", "gather_facts", "include_vars", "set_fact", "set_stats", "shell",
    "template", "uri", "validate_argument_spec",
)  # fmt: skip
_INLINE = frozenset(f"ansible.builtin.{name}" for name in (*BUILTIN_ACTIONS, "include_role", "include_tasks"))
_ForkedWorker = worker.WorkerProcess


def install() -> None:
    queue_task = strategy.StrategyBase._queue_task

    @functools.wraps(queue_task)
    def queue_inline_or_forked(self: Any, host: Any, task: Any, task_vars: Any, play_context: Any) -> None:
        fallback = _fallback_reason(self, task)
        if fallback:
            this_run.record_fallback(task, *fallback)
        strategy.WorkerProcess = _ForkedWorker if fallback else functools.partial(_InlineWorker, self)
        queue_task(self, host, task, task_vars, play_context)

    strategy.StrategyBase._queue_task = queue_inline_or_forked


def _fallback_reason(play: Any, task: Any) -> tuple[str, str] | None:
    """Why this task needs a forked worker, as (metric label, explanation), or None."""
    if len(play._workers) > 1:
        return "hosts", "its play has more than one host"
    if task.async_val:
        return "async", "it is async"
    if task.timeout:
        return "timeout", "it has a timeout"
    # The action plugin is what runs here. A module without one runs here only if it is listed too.
    found = loader.action_loader.find_plugin_with_context(
        task.action, collection_list=task.collections, ignore_deprecated=True
    )
    if not found.resolved:
        found = loader.module_loader.find_plugin_with_context(
            task.action, collection_list=task.collections, ignore_deprecated=True
        )
        if found.resolved and not found.action_plugin:
            return None
    name = found.resolved_fqcn if found.resolved else task.action
    return None if name in _INLINE or inline_modules.is_listed(name) else ("module", f"{name} is not in fastModules")


class _ResultQueue(task_queue_manager.FinalQueue, in_process_queue.InProcessQueue):
    """Ansible's queue of worker results, which processes each message as usual but uses no pipe."""

    def __init__(self) -> None:
        in_process_queue.InProcessQueue.__init__(self)


class _StrategyWithQueue:
    """A proxy for the strategy that reads results from a different queue."""

    def __init__(self, play: Any, queue: _ResultQueue) -> None:
        self._play, self._final_q = play, queue

    def __getattr__(self, name: str) -> Any:
        return getattr(self._play, name)


class _InlineWorker:
    """Runs a task in this process, with the parts of `WorkerProcess` that the strategy uses."""

    exitcode = 0
    pid = None

    def __init__(self, play: Any, *arguments: Any, **options: Any) -> None:
        given = api.core.worker_arguments(*arguments, **options)
        vars(self).update({f"_{name}": value for name, value in given.items()})
        self._play = play
        self._loader = given["loader"]
        self._final_q = _ResultQueue()
        self._task = given["task"].copy(exclude_parent=True)
        self._task._parent = _shallow_copy(given["task"]._parent)
        self._host = copy.copy(given["host"])
        self._task_vars = dict(given["task_vars"])
        self._play_context = given["play_context"].copy()

    def start(self) -> None:
        with self._like_a_worker(), module_process.process_state_restored():
            api.core.run_worker(self, _ForkedWorker._run)
        strategy.results_thread_main(_StrategyWithQueue(self._play, self._final_q))

    def is_alive(self) -> bool:
        return False

    def close(self) -> None:
        pass

    @contextlib.contextmanager
    def _like_a_worker(self) -> Iterator[None]:
        """As in a worker process, sends display messages through the queue, and discards the task's file cache."""
        display, files = Display(), self._loader
        kept = (files._FILE_CACHE, files._basedir)
        files._FILE_CACHE, display._final_q = dict(files._FILE_CACHE), self._final_q
        try:
            yield
        finally:
            display._final_q = worker.current_worker = None
            files._FILE_CACHE, files._basedir = kept


def _shallow_copy(parent: Any) -> Any:
    """Copies a task's parent blocks and includes, because validating the task modifies them in place."""
    if parent is None:
        return None
    clone = object.__new__(type(parent))
    vars(clone).update(vars(parent), _parent=_shallow_copy(parent._parent))
    return clone
