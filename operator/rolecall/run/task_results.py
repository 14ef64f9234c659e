"""The tasks of a run, each with its place and its result, read from the run's events. Pure."""

import collections
import functools
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from rolecall.engine import missing_plugins
from rolecall.engine.job import Event
from rolecall.galaxy import advice

EVENT = "rolecall.ops.event"
_HIDDEN = "its output is hidden by no_log"
_MOST, _MOST_TEXT = 5000, 4 * 2**20
_PREAMBLE = re.compile(
    r"^(Task failed: |Finalization of task args for '[\w.]+' failed: |The task includes an .* variable\.\. )+"
)
# ansible-core 2.18 ends an error with its place, the source lines there, and general advice.
QUOTED_SOURCE = re.compile(
    r"\s*The error appears to be in '(?P<file>[^\n]*)': line (?P<line>\d+), column .*", re.DOTALL
)
_UNSAFE_CONDITION = "Conditional is marked as unsafe, and cannot be evaluated"
_SAFE_CONDITION = "it would run text from outside the role as code. Write its variables without {{ }}"
# kubernetes.core quotes the API server's whole answer, often as bytes.
_STATUS = re.compile(r"""(?:b['"])?\{"kind": ?"Status".*?"message": ?"(.*?)", ?"(?:reason|code)".*\}(?:\\n)?['"]?""")
# The event of a skip has no result. Only its printed form, under -v, says why.
_LACKS_CHECK_MODE = re.compile(r'(?i)\bmsg"?: .{0,100}check mode')


class Step(NamedTuple):
    """A task that was not skipped by its condition."""

    name: str
    place: str
    result: str  # ok, changed, failed, ignored, running, or unforeseen for a module that has no check mode
    seconds: float = 0
    message: str = ""
    is_event: bool = False


class Steps:
    def __init__(self, roots: tuple[Path, ...]) -> None:
        self._roots = roots
        self._ended: collections.deque[Step] = collections.deque()
        self._text = 0  # in their names and messages
        self._under_way: Mapping[str, Any] | None = None
        self._said_changed = False

    def so_far(self) -> list[Step]:
        """May be called while another thread notes events."""
        task = self._under_way
        return [*self._ended.copy(), *([self._step(task, "running")] if task else [])]

    def note(self, event: Event, task: Mapping[str, Any], result: Mapping[str, Any]) -> None:
        # Under no_log, the printed form is all that tells of a change.
        self._said_changed |= "censored" in result and event.get("stdout", "").lstrip().startswith("changed:")
        match event.get("event"):
            case "playbook_on_task_start" | "playbook_on_handler_task_start":
                self._under_way, self._said_changed = task, False
            case "runner_on_skipped" | "runner_item_on_skipped" if _LACKS_CHECK_MODE.search(event.get("stdout", "")):
                self._end(self._step(task, "unforeseen"))
            case "runner_on_skipped" | "playbook_on_include" | "playbook_on_stats":
                self._under_way = None
            case "runner_on_failed" | "runner_on_unreachable" if task.get("ignore_errors"):
                self._end(self._step(task, "ignored"))
            case "runner_on_failed" | "runner_on_unreachable":
                self._end(self._step(task, "failed")._replace(message=why(result)))
            case "verbose" if self._ended and (plugin := missing_plugins.in_note(event.get("stdout", ""))):
                failed = self._ended[-1]
                self._ended[-1] = failed._replace(message=f"{failed.message}. {advice.for_missing(plugin)}")
            case "runner_on_ok":
                has_changed = result.get("changed") or self._said_changed
                step = self._step(task, "changed" if has_changed else "ok")
                if (task.get("resolved_action") or task.get("task_action")) == EVENT:
                    said = [item["event"]["message"] for item in result.get("results", [result]) if "event" in item]
                    step = step._replace(message=" ".join(said), is_event=True)
                self._end(step)

    def _end(self, step: Step) -> None:
        self._under_way = None
        self._ended.append(step)
        self._text += len(step.name) + len(step.message)
        while len(self._ended) > _MOST or self._text > _MOST_TEXT:
            oldest = self._ended.popleft()
            self._text -= len(oldest.name) + len(oldest.message)

    def _step(self, task: Mapping[str, Any], result: str) -> Step:
        name = str(task.get("task")).removeprefix(f"{task.get('role')} : ")
        return Step(name, relative(task.get("task_path") or "", self._roots), result, task.get("duration") or 0)


@functools.lru_cache(4096)
def relative(place: str, roots: tuple[Path, ...]) -> str:
    """`file:line`, from the first of `roots` that holds the file."""
    if not place.startswith("/"):
        return place
    if re.search(
        r"/run-\w+/play\.yml:|/runner/.*/project/run-\w+\.yml:", place
    ):  # our own, for a watch that names a role
        return ""
    path = Path(place).resolve()
    return next((str(path.relative_to(root)) for root in roots if path.is_relative_to(root)), place)


def why(result: Mapping[str, Any]) -> str:
    if "censored" in result:
        return _HIDDEN
    results = result.get("results")
    items = [item for item in results if isinstance(item, dict)] if isinstance(results, list) else []
    if failed := [why(item) for item in items if item.get("failed")]:
        return "; ".join(dict.fromkeys(failed))
    parts = (result.get("msg") or result.get("reason"), result.get("stderr") or result.get("module_stderr"))
    said = ": ".join(QUOTED_SOURCE.sub("", str(part)).strip().rstrip(".") for part in parts if part)
    said = said.replace(_UNSAFE_CONDITION, f"{_UNSAFE_CONDITION}: {_SAFE_CONDITION}")
    return advice.added_to(_STATUS.sub(_message_of, _PREAMBLE.sub("", said))) or "it gave no message"


def _message_of(found: re.Match[str]) -> str:
    return re.sub(r"\\+([\"'])", r"\1", found[1]).rstrip(".")
