"""The result of each task of a run, with its file and line, for `rolecall logs` and `rolecall plan`. Pure."""

import collections
import functools
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from rolecall.engine import missing_plugins
from rolecall.engine.job import Event
from rolecall.galaxy import hints
from rolecall.util import api_errors

EVENT = "rolecall.ops.event"
_DEBUG = "ansible.builtin.debug"
_HIDDEN = "its output is hidden by no_log"
_MOST_TASKS, _MOST_CHARACTERS = 5000, 4 * 2**20
_PREAMBLE = re.compile(
    r"^(Task failed: |Finalization of task args for '[\w.]+' failed: |The task includes an .* variable\.\. )+"
)
# ansible-core 2.18 ends an error with its place, the source lines there, and general advice.
QUOTED_SOURCE = re.compile(
    r"\s*The error appears to be in '(?P<file>[^\n]*)': line (?P<line>\d+), column .*", re.DOTALL
)
_UNSAFE_CONDITION = "Conditional is marked as unsafe, and cannot be evaluated"
_SAFE_CONDITION = "it would run text from outside the role as code. Write its variables without {{ }}"
_GENERATED_PLAYBOOK = re.compile(r"/run-\w+/play\.yml:|/runner/.*/project/run-\w+\.yml:")  # for a watch with `role`
# The event of a skip has no result. Only its printed form, under -v, says why.
_LACKS_CHECK_MODE = re.compile(r'(?i)\bmsg"?: .{0,100}check mode')


class TaskResult(NamedTuple):
    """A task that was not skipped by its condition."""

    name: str
    place: str  # file:line
    result: str  # ok, changed, failed, ignored, running, or unforeseen for a module that has no check mode
    seconds: float = 0
    message: str = ""
    is_event: bool = False
    printed: Any = None  # by a debug task. Only `rolecall plan` shows it, and it is masked there


class TaskResults:
    def __init__(self, roots: tuple[Path, ...], keeps_printed: bool = False) -> None:
        self._roots, self._keeps_printed = roots, keeps_printed
        self._ended: collections.deque[TaskResult] = collections.deque()
        self._characters = 0  # in their names and messages
        self._running: Mapping[str, Any] | None = None
        self._printed_changed = False

    def so_far(self) -> list[TaskResult]:
        """May be called while another thread adds events."""
        task = self._running
        return [*self._ended.copy(), *([self._entry(task, "running")] if task else [])]

    def add(self, event: Event, task: Mapping[str, Any], result: Mapping[str, Any]) -> None:
        # Under no_log, only the printed line shows that the task changed something.
        self._printed_changed |= "censored" in result and event.get("stdout", "").lstrip().startswith("changed:")
        match event.get("event"):
            case "playbook_on_task_start" | "playbook_on_handler_task_start":
                self._running, self._printed_changed = task, False
            case "runner_on_skipped" | "runner_item_on_skipped" if _LACKS_CHECK_MODE.search(event.get("stdout", "")):
                self._end(self._entry(task, "unforeseen"))
            case "runner_on_skipped" | "playbook_on_include" | "playbook_on_stats":
                self._running = None
            case "runner_on_failed" | "runner_on_unreachable" if task.get("ignore_errors"):
                self._end(self._entry(task, "ignored"))
            case "runner_on_failed" | "runner_on_unreachable":
                self._end(self._entry(task, "failed")._replace(message=failure_message(result)))
            case "verbose" if self._ended and (plugin := missing_plugins.in_note(event.get("stdout", ""))):
                failed = self._ended[-1]
                self._ended[-1] = failed._replace(message=f"{failed.message}. {hints.for_missing(plugin)}")
            case "runner_on_ok":
                entry = self._entry(task, "changed" if self.has_changed(result) else "ok")
                if (task.get("resolved_action") or task.get("task_action")) == EVENT:
                    message = [item["event"]["message"] for item in result.get("results", [result]) if "event" in item]
                    entry = entry._replace(message=" ".join(message), is_event=True)
                if task.get("resolved_action") == _DEBUG and self._keeps_printed:
                    entry = entry._replace(printed=[_printed(item) for item in result.get("results", [result])])
                self._end(entry)

    def has_changed(self, result: Mapping[str, Any]) -> bool:
        """Whether the task that was added last has changed something."""
        return bool(result.get("changed") or self._printed_changed)

    def _end(self, entry: TaskResult) -> None:
        self._running = None
        self._ended.append(entry)
        self._characters += len(entry.name) + len(entry.message)
        while len(self._ended) > _MOST_TASKS or self._characters > _MOST_CHARACTERS:
            oldest = self._ended.popleft()
            self._characters -= len(oldest.name) + len(oldest.message)

    def _entry(self, task: Mapping[str, Any], result: str) -> TaskResult:
        name = str(task.get("task")).removeprefix(f"{task.get('role')} : ")
        return TaskResult(name, relative(task.get("task_path") or "", self._roots), result, task.get("duration") or 0)


def _printed(result: Mapping[str, Any]) -> Any:
    """What a debug task shows: its `msg`, or its `var` with the value."""
    if "censored" in result:
        return _HIDDEN
    hidden = ("changed", "failed", "ansible_loop_var", result.get("ansible_loop_var"))
    return result.get("msg", {key: value for key, value in result.items() if key not in hidden and key[:1] != "_"})


@functools.lru_cache(4096)
def relative(place: str, roots: tuple[Path, ...]) -> str:
    """`file:line`, from the first of `roots` that holds the file."""
    if not place.startswith("/"):
        return place
    if _GENERATED_PLAYBOOK.search(place):
        return ""
    path = Path(place).resolve()
    return next((str(path.relative_to(root)) for root in roots if path.is_relative_to(root)), place)


def failure_message(result: Mapping[str, Any]) -> str:
    """Why a task failed, in one line, without Ansible's preamble and quoted source."""
    if "censored" in result:
        return _HIDDEN
    results = result.get("results")
    items = [item for item in results if isinstance(item, dict)] if isinstance(results, list) else []
    if failed := [failure_message(item) for item in items if item.get("failed")]:
        return "; ".join(dict.fromkeys(failed))
    parts = (result.get("msg") or result.get("reason"), result.get("stderr") or result.get("module_stderr"))
    message = ": ".join(QUOTED_SOURCE.sub("", str(part)).strip().rstrip(".") for part in parts if part)
    message = message.replace(_UNSAFE_CONDITION, f"{_UNSAFE_CONDITION}: {_SAFE_CONDITION}")
    return hints.added_to(api_errors.readable(_PREAMBLE.sub("", message))) or "it gave no message"
