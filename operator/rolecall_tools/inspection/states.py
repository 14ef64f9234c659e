"""Reduces a resource's conditions to one word. A Ready condition for an older generation does not count. No I/O."""

from collections.abc import Collection

from rolecall.kube import selectors
from rolecall.kube.annotations import PAUSED, is_paused
from rolecall.kube.heartbeat import Heartbeat
from rolecall.kube.objects import Kind, Object
from rolecall.status import conditions, writer

READY = "Ready"
STATES = (READY, "Progressing", "Failing", "Stalled", "Paused", "Pending", "Deleting", "Unknown")
_FAILURE_REASONS = ("TaskFailed", "RunCrashed")


def summary(kind: Kind, resource: Object, operators: Collection[Heartbeat] | None) -> Object:
    """One row of `rolecall status`. `operators` is None if the caller may not read their heartbeats."""
    metadata = resource["metadata"]
    state, reason, message = _state(kind, resource)
    serving = None if operators is None else [each for each in operators if _serves(each, kind, metadata)]
    return {
        "apiVersion": kind.api_version,
        "kind": kind.name,
        "namespace": metadata.get("namespace", ""),
        "name": metadata["name"],
        "created": metadata["creationTimestamp"],
        "state": state,
        "reason": reason,
        "message": message,
        "operators": serving and [f"{each.namespace}/{each.name}" for each in serving],
    }


def _state(kind: Kind, resource: Object) -> tuple[str, str, str]:
    metadata, found = resource["metadata"], writer.status_of(resource)

    def is_true(name: str) -> bool:
        return conditions.condition(found, name).get("status") == "True"

    # Fall back on Operator SDK's conditions, for a CRD whose schema does not allow ours.
    main = conditions.condition(found, "Ready") or conditions.condition(
        found, "Failure" if is_true("Failure") else "Running"
    )
    reason_and_message = str(main.get("reason", "")), str(main.get("message", ""))
    observed = main.get("observedGeneration", found.get("observedGeneration"))
    if is_paused(metadata):
        return "Paused", "Paused", f"No role runs until the annotation {PAUSED} is removed"
    if metadata.get("deletionTimestamp"):
        return "Deleting", *(
            reason_and_message if not is_true("Ready") else ("Finalizing", "Its finalizers have not finished")
        )
    if not main:
        return ("Pending", "NotRun", "No run has finished") if kind.has_status else ("Unknown", "", "It has no status")
    if observed not in (None, metadata.get("generation")):
        return "Pending", "Edited", f"No run has finished since the edit to generation {metadata['generation']}"
    if is_true("Stalled"):
        return "Stalled", *reason_and_message
    if is_true("Failure") or reason_and_message[0] in _FAILURE_REASONS:
        return "Failing", *reason_and_message
    return READY if is_true(
        "Ready" if main["type"] == "Ready" else "Successful"
    ) else "Progressing", *reason_and_message


def _serves(operator: Heartbeat, kind: Kind, metadata: Object) -> bool:
    in_scope = not operator.namespaces or not kind.namespaced or metadata.get("namespace") in operator.namespaces
    selected = selectors.matches(selectors.parse(operator.selector), metadata.get("labels"))
    return bool(operator.host) and kind.with_group in operator.kinds and in_scope and selected
