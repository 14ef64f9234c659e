"""What came of one run: the role's report, the failure if there was one, and the results of its tasks."""

import dataclasses
import enum
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rolecall.config import durations
from rolecall.run.checks import LeftChecks
from rolecall.run.redaction import Secrets
from rolecall.run.task_results import TaskResult
from rolecall.util import api_errors

NAME_TAKEN = "NameTaken"


@dataclass(frozen=True)
class Report:
    """The sum of a run's `rolecall.ops.report` tasks."""

    ready: bool = True
    stalled: bool = False
    reason: str = ""
    message: str = ""
    status: Mapping[str, Any] = field(default_factory=dict)
    conditions: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    requeue_after: float | None = None
    metrics: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    wants_turn: bool = False
    ahead: Sequence[str] = ()  # the steps that later runs will take, for `rolecall plan`

    def updated(self, given: Mapping[str, Any]) -> "Report":
        """Adds the arguments of one more report task, which override the earlier ones.

        A task that sets `ready` or `stalled` also resets the reason, the message and `requeue_after`.
        """
        changes: dict[str, Any] = {}
        if "ready" in given or given.get("stalled"):
            changes = {
                "ready": not given.get("stalled"),
                "stalled": False,
                "reason": "",
                "message": "",
                "requeue_after": None,
            }
        changes |= {
            name: given[name] for name in ("ready", "stalled", "reason", "wants_turn", "ahead") if name in given
        }
        if "message" in given:
            changes["message"] = api_errors.readable(given["message"])
        if "requeue_after" in given:
            changes["requeue_after"] = durations.parse(given["requeue_after"])
        conditions = {
            condition["type"]: {**condition, "message": api_errors.readable(condition["message"])}
            for condition in given.get("conditions", [])
        }
        status = {**self.status, **given.get("status", {})}
        changes["metrics"] = {**self.metrics, **{metric["name"]: metric for metric in given.get("metrics", [])}}
        return dataclasses.replace(self, **changes, status=status, conditions={**self.conditions, **conditions})


@dataclass(frozen=True)
class KubeEvent:
    """A Kubernetes Event to post. `Event` alone means one of ansible-runner's."""

    type: str
    reason: str
    message: str


class Fault(enum.StrEnum):
    """Why a run failed. The values are the reasons that status shows."""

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
    """A write that the proxy refused or reduced, because of another controller or owner."""

    reason: str  # Fight, OwnedByAnother or NameTaken
    message: str


@dataclass(frozen=True)
class Outcome:
    report: Report = Report()
    failure: Failure | None = None
    changed: Sequence[str] = ()  # names of tasks
    counts: Mapping[str, Any] = field(default_factory=dict)  # Operator SDK's ansibleResult
    requeued: bool = False  # the run was ended early by Operator SDK's requeue_after
    tasks: Sequence[TaskResult] = ()
    wrote: Sequence[str] = ()  # the writes that the proxy saw: objects and field names, never values
    conflicts: Sequence[Conflict] = ()
    revision: str = ""  # of the overlay
    roles_current: Mapping[str, str] | None = None  # the condition RolesCurrent
    checks: LeftChecks | None = None

    @property
    def ready(self) -> bool:
        return self.report.ready and not self.failure

    def masked(self, secrets: Secrets, unmasked_status: Sequence[str] = ()) -> "Outcome":
        """A copy with the values of Secrets masked in every text, and in all fields of status but the named ones."""
        message, status = secrets.mask(self.report.message), secrets.mask_data(self.report.status)
        status |= {name: value for name, value in self.report.status.items() if name in unmasked_status}
        # One search through all of these first, since there are many and they hardly ever hold a Secret.
        texts = [*self.wrote, *(text for task in self.tasks for text in (task.name, task.message))]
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
            tasks=[task._replace(name=mask(task.name), message=mask(task.message)) for task in self.tasks],
            wrote=list(map(mask, self.wrote)),
            conflicts=[each._replace(message=mask(each.message)) for each in dict.fromkeys(self.conflicts)],
            failure=self.failure and Failure(self.failure.fault, secrets.mask(self.failure.message)),
            changed=list(map(secrets.mask, self.changed)),
        )
