"""Reads a run's task events, and says what came of it. Pure."""

import dataclasses
import enum
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from rolecall.config import durations, limits
from rolecall.engine import missing_plugins
from rolecall.engine.job import Ending, Event
from rolecall.galaxy import advice
from rolecall.run.redaction import Secrets
from rolecall.run.task_results import EVENT, QUOTED_SOURCE, Step, Steps, relative, why

_REPORT = "rolecall.ops.report"
_REQUEUE = "operator_sdk.util.requeue_after"
_FAIL = ("ansible.builtin.fail", "fail")
_ERRORS = ("[ERROR]: ", "ERROR! ")  # from ansible-core 2.19 on, and in 2.18
_MOST_NOTES, _MOST_CHANGES = 20, 1000
NAME_TAKEN = "NameTaken"


@dataclass(frozen=True)
class Report:
    """All that the role said through `rolecall.ops.report`."""

    ready: bool = True
    stalled: bool = False
    reason: str = ""
    message: str = ""
    status: Mapping[str, Any] = field(default_factory=dict)
    conditions: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    requeue_after: float | None = None
    metrics: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    wants_turn: bool = False
    ahead: Sequence[str] = ()

    def updated(self, said: Mapping[str, Any]) -> "Report":
        """Later words win. A new verdict replaces the old one whole, with its reason and its timer."""
        changes: dict[str, Any] = {}
        if "ready" in said or said.get("stalled"):
            changes = {
                "ready": not said.get("stalled"),
                "stalled": False,
                "reason": "",
                "message": "",
                "requeue_after": None,
            }
        changes |= {
            name: said[name]
            for name in ("ready", "stalled", "reason", "message", "wants_turn", "ahead")
            if name in said
        }
        if "requeue_after" in said:
            changes["requeue_after"] = durations.parse(said["requeue_after"])
        conditions = {condition["type"]: condition for condition in said.get("conditions", [])}
        status = {**self.status, **said.get("status", {})}
        changes["metrics"] = {**self.metrics, **{metric["name"]: metric for metric in said.get("metrics", [])}}
        return dataclasses.replace(self, **changes, status=status, conditions={**self.conditions, **conditions})


@dataclass(frozen=True)
class Notice:
    """A Kubernetes Event to post."""

    type: str
    reason: str
    message: str


class Fault(enum.StrEnum):
    """The values are the reasons that status shows."""

    TASK = "TaskFailed"
    CONTENT = "PlaybookError"
    DEADLINE = "DeadlineExceeded"
    CRASH = "RunCrashed"
    MEMORY = "OutOfMemory"
    RESOURCE = "ResourceRefused"


@dataclass(frozen=True)
class Failure:
    fault: Fault
    message: str


class Conflict(NamedTuple):
    reason: str  # Fight, OwnedByAnother or NameTaken
    message: str


@dataclass(frozen=True)
class Outcome:
    report: Report = Report()
    failure: Failure | None = None
    changed: Sequence[str] = ()  # names of tasks
    counts: Mapping[str, Any] = field(default_factory=dict)  # Operator SDK's ansibleResult
    requeued: bool = False  # by Operator SDK's requeue_after, which leaves the run unfinished
    steps: Sequence[Step] = ()
    wrote: Sequence[str] = ()  # what the proxy saw, with no values
    conflicts: Sequence[Conflict] = ()
    revision: str = ""  # of the overlay
    roles_current: Mapping[str, str] | None = None

    @property
    def ready(self) -> bool:
        return self.report.ready and not self.failure

    def masked(self, secrets: Secrets, unmasked_status: Sequence[str] = ()) -> "Outcome":
        message, status = secrets.mask(self.report.message), secrets.mask_data(self.report.status)
        status |= {name: value for name, value in self.report.status.items() if name in unmasked_status}
        # One look at all the texts, since there are many and hardly ever does one hold a Secret.
        texts = [*self.wrote, *(text for step in self.steps for text in (step.name, step.message))]
        together = "\0".join([*texts, *(each.message for each in self.conflicts)])
        mask = str if secrets.mask(together) == together else secrets.mask
        ahead = list(map(secrets.mask, self.report.ahead))
        conditions = {
            name: {**condition, "message": secrets.mask(condition["message"])}
            for name, condition in self.report.conditions.items()
        }
        return dataclasses.replace(
            self,
            report=dataclasses.replace(self.report, message=message, status=status, conditions=conditions, ahead=ahead),
            steps=[step._replace(name=mask(step.name), message=mask(step.message)) for step in self.steps],
            wrote=list(map(mask, self.wrote)),
            conflicts=[each._replace(message=mask(each.message)) for each in dict.fromkeys(self.conflicts)],
            failure=self.failure and Failure(self.failure.fault, secrets.mask(self.failure.message)),
            changed=list(map(secrets.mask, self.changed)),
        )


class Reader:
    def __init__(self, roots: Sequence[Path]) -> None:
        self._roots = tuple(roots)
        self.timings: list[tuple[str, float]] = []
        self._requeued = False
        self._report = Report()
        self._changed: list[str] = []
        self._counts: dict[str, Any] = {}
        self.steps = Steps(self._roots)
        self._task: Mapping[str, Any] | None = None
        self._failed_task = ""
        self._first_failures: dict[str, str] = {}  # by the message of the task
        self._misuse = ""
        self._error = ""
        self._notes: list[str] = []
        self._hosts_ran = False
        self._no_hosts = False

    def read(self, event: Event) -> list[Notice]:
        """Returns the Events that the role asked for."""
        data = event.get("event_data") or {}
        result = data["res"] if isinstance(data.get("res"), dict) else {}
        self.steps.note(event, data, result)
        match event.get("event"):
            case "playbook_on_task_start":
                self._task, self._error = data, ""
            case "runner_on_ok":
                self.timings.append((relative(data.get("task_path") or "", self._roots), data.get("duration") or 0))
                if result.get("changed") and len(self._changed) < _MOST_CHANGES:
                    self._changed.append(data["task"])
                return self._read_result(data, result)
            case "runner_on_failed" | "runner_on_unreachable" if not data.get("ignore_errors"):
                self._note_failure(data, result)
            case "playbook_on_no_hosts_matched":
                self._no_hosts = True
            case "playbook_on_stats":
                self._hosts_ran = bool(data.get("processed"))
                self._counts = {
                    name: data[name].get("localhost", 0) for name in ("ok", "changed", "skipped", "failures")
                }
                self._counts["completion"] = event["created"]
            case "error":
                self._error = event.get("stdout", "")
            case "verbose" if self._task is None and (self._error or event.get("stdout", "").startswith(_ERRORS)):
                if len(self._error) < limits.LONGEST_OUTPUT:  # before the play starts, errors come as bare lines
                    self._error += event.get("stdout", "") + "\n"
            case "verbose" if plugin := missing_plugins.in_note(event.get("stdout", "")):
                self._failed_task += f". {advice.for_missing(plugin)}"
            case "verbose":
                self._notes = [*self._notes[-_MOST_NOTES:], event.get("stdout", "")]
        return []

    def outcome(self, ending: Ending, deadline: float | None) -> Outcome:
        if (size := len(json.dumps(self._report.status))) > limits.LARGEST_STATUS:
            message = (
                f"The role reported {size // 2**10} KiB of status, and the limit is {limits.LARGEST_STATUS // 2**10}"
            )
            return Outcome(failure=Failure(Fault.CONTENT, message), changed=self._changed)
        failure = self._failure(ending, deadline)
        return Outcome(self._report, failure, self._changed, self._counts, self._requeued, self.steps.so_far())

    def _note_failure(self, data: Mapping[str, Any], result: Mapping[str, Any]) -> None:
        """A `fail` that repeats the message of a rescued task stands for that task, whose place is the useful one."""
        self._failed_task, said = f"{self._name(data)} failed: {why(result)}", str(result.get("msg", ""))
        if (data.get("resolved_action") or data.get("task_action")) in _FAIL and said in self._first_failures:
            self._failed_task = self._first_failures[said]
        elif said and len(self._first_failures) < _MOST_NOTES:
            self._first_failures[said] = self._failed_task

    def _read_result(self, data: Mapping[str, Any], result: Mapping[str, Any]) -> list[Notice]:
        action = data.get("resolved_action") or data.get("task_action")
        if action == _REQUEUE:
            self._requeue(data, result.get("results", [result])[-1].get("period"))
        if action not in (_REPORT, EVENT):
            return []
        notices = []
        for item in result.get("results", [result]):
            if "censored" in item:  # taking it for silence would make the resource Ready
                self._misuse = f"{self._name(data)} cannot be read under no_log; set `no_log: false` on it"
            elif "report" in item:
                self._report = self._report.updated(item["report"])
            elif "event" in item:
                notices.append(Notice(**item["event"]))
        return notices

    def _requeue(self, data: Mapping[str, Any], period: str | None) -> None:
        try:
            said = {"reason": "Requeued", "message": f"{self._name(data)} asked for a run in {period}"}
            self._report = self._report.updated({"ready": False, "requeue_after": period or "", **said})
            self._requeued = True
        except ValueError:
            self._misuse = f"{self._name(data)} needs a time such as 20s, and cannot be read under no_log"

    def _failure(self, ending: Ending, deadline: float | None) -> Failure | None:
        during = f" in {self._name(self._task)[0].lower()}{self._name(self._task)[1:]}" if self._task else ""
        if ending.exceeded:
            fix = "Make the spec smaller, or raise the operator's memory limit"
            return Failure(Fault.MEMORY, f"The run was killed{during}: {ending.exceeded}. {fix}")
        if ending.timed_out:
            return Failure(Fault.DEADLINE, f"The run passed its deadline of {deadline:g}s{during} and was killed")
        if self._misuse:
            return Failure(Fault.CONTENT, self._misuse)
        if self._requeued and not ending.exit_code:
            return None
        # The exit code decides, so a task that was rescued is no failure.
        if ending.exit_code == 0 and self._counts:
            if self._no_hosts and not self._hosts_ran:
                return Failure(Fault.CONTENT, "The playbook matched no host; give its plays `hosts: localhost`")
            return None
        if self._counts and self._failed_task:
            return Failure(Fault.TASK, self._failed_task)
        if self._error and ending.exit_code < 128:
            return Failure(Fault.CONTENT, advice.added_to(self._tidy(self._error)))
        notes = "".join(f"\n{note}" for note in self._notes if note.strip())
        return Failure(Fault.CRASH, f"Ansible ended with status {ending.exit_code}{during}{notes}")

    def _name(self, task: Mapping[str, Any]) -> str:
        place = relative(task.get("task_path") or "", self._roots)
        return f"Task '{task.get('task')}'" + (f" ({place})" if place else "")

    def _tidy(self, error: str) -> str:
        """Ansible's message with its origins, but not the source lines that it quotes."""
        lines = []
        error = QUOTED_SOURCE.sub(r"\nOrigin: \g<file>:\g<line>", error)
        for line in re.sub(r"\x1b\[[0-9;]*m|^\[ERROR\]: |^ERROR! ", "", error).splitlines():
            if line.startswith("Origin: "):
                lines.append(f"({relative(line.removeprefix('Origin: '), self._roots)})")
            elif line.strip() and not re.match(r"\s*(\d+( |$)|\^ column|<<< caused by)", line):
                lines.append(line.strip())
        return " ".join(lines)
