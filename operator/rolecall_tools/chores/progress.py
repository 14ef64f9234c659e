"""Reads from a resource how far a command's work has come. No I/O."""

import enum
import json
from typing import NamedTuple

from rolecall.kube.annotations import PAUSED, is_paused
from rolecall.kube.objects import Key, Object, annotations
from rolecall.status import conditions, writer
from rolecall_tools.chores.target import typed
from rolecall_tools.inspection import states

_RECORD = "rolecall.dev/record"


class Stage(enum.Enum):
    UNANSWERED = enum.auto()
    RUNNING = enum.auto()
    DONE = enum.auto()
    FAILED = enum.auto()


class Progress(NamedTuple):
    stage: Stage
    message: str


def of_request(key: Key, resource: Object, annotation: str, value: str) -> Progress:
    """For a restart or a failover, which the role answers in status.requests."""
    answer = (writer.status_of(resource).get("requests") or {}).get(annotation.partition("/")[2]) or {}
    phase = answer.get("phase") if answer.get("request") == value else None
    state, now = _state(key, resource)
    if phase in ("Completed", "Refused", "Failed"):
        return Progress(Stage.DONE if phase == "Completed" else Stage.FAILED, answer.get("message") or phase)
    if annotations(resource["metadata"]).get(annotation) != value:
        return Progress(Stage.FAILED, f"Someone has replaced or removed the annotation {annotation}.")
    if phase == "Stalled" or state in ("Paused", "Deleting"):
        return Progress(Stage.FAILED, f"{now} {request_stands(key, annotation)}")
    if not phase:
        return Progress(Stage.UNANSWERED, now if state in ("Stalled", "Failing") else "")
    return Progress(Stage.RUNNING, now)


def of_operation(key: Key, resource: Object) -> Progress:
    """For a backup or a restore, which is an object of its own."""
    status, (state, now) = writer.status_of(resource), _state(key, resource)
    if state == states.READY:
        return Progress(Stage.DONE, now)
    if status.get("phase") == "Failed":
        return Progress(Stage.FAILED, now)
    if state in ("Stalled", "Paused", "Deleting"):
        return Progress(Stage.FAILED, f"{now} {operation_stands(key)}")
    return Progress(Stage.RUNNING, now) if status.get("conditions") else Progress(Stage.UNANSWERED, "")


def of_backup(key: Key, resource: Object) -> Progress:
    """A backup object that takes over the files of an earlier one of its name is Ready, but has saved nothing now."""
    found = of_operation(key, resource)
    is_old = "foundAs" in json.loads(annotations(resource["metadata"]).get(_RECORD, "{}"))
    return (
        Progress(Stage.FAILED, f"No backup was taken. {found.message}")
        if found.stage is Stage.DONE and is_old
        else found
    )


def of_pause(key: Key, resource: Object, paused: bool) -> Progress:
    """The operator sets the condition Paused when no run is left, and removes it at the end of the next run."""
    if is_paused(resource["metadata"]) != paused:
        return Progress(Stage.FAILED, f"Someone has changed the annotation {PAUSED} again.")
    status = writer.status_of(resource)
    if paused and not status.get("conditions"):
        return Progress(Stage.DONE, "No new run will start. It has no status that would show a run in progress.")
    if (conditions.condition(status, "Paused").get("status") == "True") != paused:
        return Progress(Stage.UNANSWERED, "")
    if paused:
        available = conditions.condition(status, "Available")
        outage = (
            f" Clients are not served. {available.get('message', '')}" if available.get("status") == "False" else ""
        )
        return Progress(
            Stage.DONE, f"Paused. Nothing is healed or changed until `rolecall resume {typed(key)}`.{outage}"
        )
    return Progress(Stage.DONE, f"Resumed. {_state(key, resource)[1]}")


def request_stands(key: Key, annotation: str) -> str:
    return f"The request stands. To withdraw it, run `kubectl annotate {typed(key)} {annotation}-`."


def operation_stands(key: Key) -> str:
    return f"{key} is left in place, and may still go on. Follow it with `rolecall status {typed(key)} --watch`."


def _state(key: Key, resource: Object) -> tuple[str, str]:
    """The state's word, and a line about it."""
    summary = states.summary(key.kind, resource, None)
    return summary["state"], f"{summary['reason'] or summary['state']}: {summary['message'].rstrip('.')}."
