"""Reads the events that ansible-runner emits during a run, and builds the run's Outcome from them. Pure."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rolecall.config import limits
from rolecall.engine import missing_plugins
from rolecall.engine.job import Event, ExitStatus
from rolecall.galaxy import hints
from rolecall.run.outcome import Failure, Fault, KubeEvent, Outcome, Report
from rolecall.run.task_results import EVENT, QUOTED_SOURCE, TaskResults, failure_message, relative
from rolecall.util import api_errors

_REPORT = "rolecall.ops.report"
_REQUEUE = "operator_sdk.util.requeue_after"
RESULTS_READ = (_REPORT, _REQUEUE, EVENT)  # of the tasks that succeed
_FAIL = ("ansible.builtin.fail", "fail")
_ERRORS = ("[ERROR]: ", "ERROR! ")  # from ansible-core 2.19 on, and in 2.18
_CRASH_FIX = "The run is retried. If this repeats, check the operator's log and memory limit"
_DEADLINE_FIX = "Find what the task waits for, or raise runDeadline in watches.yaml"
_MOST_KEPT, _MOST_CHANGES = 20, 1000


class EventReader:
    def __init__(self, roots: Sequence[Path], keeps_printed: bool = False) -> None:
        self._roots = tuple(roots)
        self.timings: list[tuple[str, float]] = []
        self._requeued = False
        self._report = Report()
        self._changed: list[str] = []
        self._counts: dict[str, Any] = {}
        self.tasks = TaskResults(self._roots, keeps_printed)
        self._task: Mapping[str, Any] | None = None
        self._failed_task = ""
        self._first_failures: dict[str, str] = {}  # by the message of the task
        self._role_error = ""
        self._error = ""
        self._last_lines: list[str] = []
        self._hosts_ran = False
        self._no_hosts = False

    def read(self, event: Event) -> list[KubeEvent]:
        """Takes the next event. Returns the Kubernetes Events that the role wants posted."""
        data = event.get("event_data") or {}
        result = data["res"] if isinstance(data.get("res"), dict) else {}
        self.tasks.add(event, data, result)
        match event.get("event"):
            case "playbook_on_task_start":
                self._task, self._error = data, ""
            case "runner_on_ok":
                self.timings.append((relative(data.get("task_path") or "", self._roots), data.get("duration") or 0))
                if self.tasks.has_changed(result) and len(self._changed) < _MOST_CHANGES:
                    self._changed.append(data["task"])
                return self._read_result(data, result)
            case "runner_on_failed" | "runner_on_unreachable" if not data.get("ignore_errors"):
                self._record_failure(data, result)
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
                if len(self._error) < limits.MAX_OUTPUT:  # before the play starts, errors come as bare lines
                    self._error += event.get("stdout", "") + "\n"
            case "verbose" if plugin := missing_plugins.in_note(event.get("stdout", "")):
                self._failed_task += f". {hints.for_missing(plugin)}"
            case "verbose":
                self._last_lines = [*self._last_lines[-_MOST_KEPT:], event.get("stdout", "")]
        return []

    def outcome(self, exit_status: ExitStatus, deadline: float | None) -> Outcome:
        if (size := len(json.dumps(self._report.status))) > limits.MAX_STATUS_SIZE:
            message = (
                f"The role reported {size // 2**10} KiB of status, and the limit is {limits.MAX_STATUS_SIZE // 2**10}. "
                "Make the role keep the bulk in a ConfigMap"
            )
            return Outcome(failure=Failure(Fault.CONTENT, message), changed=self._changed)
        failure = self._failure(exit_status, deadline)
        return Outcome(self._report, failure, self._changed, self._counts, self._requeued, self.tasks.so_far())

    def _record_failure(self, data: Mapping[str, Any], result: Mapping[str, Any]) -> None:
        """If a `fail` task repeats the message of a rescued task, status names that task, where the problem arose."""
        self._failed_task, message = f"{self._name(data)} failed: {failure_message(result)}", str(result.get("msg", ""))
        if (data.get("resolved_action") or data.get("task_action")) in _FAIL and message in self._first_failures:
            self._failed_task = self._first_failures[message]
        elif message and len(self._first_failures) < _MOST_KEPT:
            self._first_failures[message] = self._failed_task

    def _read_result(self, data: Mapping[str, Any], result: Mapping[str, Any]) -> list[KubeEvent]:
        action = data.get("resolved_action") or data.get("task_action")
        if action == _REQUEUE:
            self._requeue(data, result.get("results", [result])[-1].get("period"))
        if action not in (_REPORT, EVENT):
            return []
        kube_events = []
        for item in result.get("results", [result]):
            if "censored" in item:  # ignoring a hidden report would make the resource Ready
                self._role_error = f"{self._name(data)} cannot be read under no_log; set `no_log: false` on it"
            elif "report" in item:
                self._report = self._report.updated(item["report"])
            elif "event" in item:
                kube_events.append(
                    KubeEvent(**item["event"] | {"message": api_errors.readable(item["event"]["message"])})
                )
        return kube_events

    def _requeue(self, data: Mapping[str, Any], period: str | None) -> None:
        try:
            message = {"reason": "Requeued", "message": f"{self._name(data)} asked for a run in {period}"}
            self._report = self._report.updated({"ready": False, "requeue_after": period or "", **message})
            self._requeued = True
        except ValueError:
            self._role_error = f"{self._name(data)} needs a time such as 20s, and cannot be read under no_log"

    def _failure(self, exit_status: ExitStatus, deadline: float | None) -> Failure | None:
        """Why the run as a whole failed, or None if it succeeded."""
        during = f" in {self._name(self._task)[0].lower()}{self._name(self._task)[1:]}" if self._task else ""
        if exit_status.exceeded:
            fix = "Make the spec smaller, or raise the operator's memory limit"
            return Failure(Fault.MEMORY, f"The run was killed{during}: {exit_status.exceeded}. {fix}")
        if exit_status.timed_out:
            message = f"The run passed its deadline of {deadline:g}s{during} and was killed. {_DEADLINE_FIX}"
            return Failure(Fault.DEADLINE, message)
        if self._role_error:
            return Failure(Fault.CONTENT, self._role_error)
        if self._requeued and not exit_status.exit_code:
            return None
        # The exit code decides, so a task that was rescued is no failure.
        if exit_status.exit_code == 0 and self._counts:
            if self._no_hosts and not self._hosts_ran:
                return Failure(Fault.CONTENT, "The playbook matched no host; give its plays `hosts: localhost`")
            return None
        if self._counts and self._failed_task:
            return Failure(Fault.TASK, self._failed_task)
        if self._error and exit_status.exit_code < 128:
            return Failure(Fault.CONTENT, hints.added_to(self._without_source(self._error)))
        last_lines = "".join(f"\n{line}" for line in self._last_lines if line.strip())
        message = f"Ansible crashed or was killed{during}, with exit code {exit_status.exit_code}. {_CRASH_FIX}"
        return Failure(Fault.CRASH, message + last_lines)

    def _name(self, task: Mapping[str, Any]) -> str:
        place = relative(task.get("task_path") or "", self._roots)
        return f"Task '{task.get('task')}'" + (f" ({place})" if place else "")

    def _without_source(self, error: str) -> str:
        """Ansible's message with its origins, but not the source lines that it quotes."""
        lines = []
        error = QUOTED_SOURCE.sub(r"\nOrigin: \g<file>:\g<line>", error)
        for line in re.sub(r"\x1b\[[0-9;]*m|^\[ERROR\]: |^ERROR! ", "", error).splitlines():
            if line.startswith("Origin: "):
                lines.append(f"({relative(line.removeprefix('Origin: '), self._roots)})")
            elif line.strip() and not re.match(r"\s*(\d+( |$)|\^ column|<<< caused by)", line):
                lines.append(line.strip())
        return " ".join(lines)
