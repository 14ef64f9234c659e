"""One word for how a resource is, which never takes an old Ready for a new spec. Pure."""

from collections.abc import Collection

from rolecall.kube import selectors
from rolecall.kube.annotations import PAUSED, is_paused
from rolecall.kube.heartbeat import Heartbeat
from rolecall.kube.objects import Kind, Object
from rolecall.status import conditions, writer

READY = "Ready"
STATES = (READY, "Progressing", "Failing", "Stalled", "Paused", "Pending", "Deleting", "Unknown")
_FAULTS = ("TaskFailed", "RunCrashed")


def summary(kind: Kind, resource: Object, operators: Collection[Heartbeat] | None) -> Object:
    """`operators` is None if they are not known."""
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

    def holds(name: str) -> bool:
        return conditions.condition(found, name).get("status") == "True"

    # Where a CRD has no room for our conditions, Operator SDK's are all there is.
    main = conditions.condition(found, "Ready") or conditions.condition(
        found, "Failure" if holds("Failure") else "Running"
    )
    said = str(main.get("reason", "")), str(main.get("message", ""))
    seen = main.get("observedGeneration", found.get("observedGeneration"))
    if is_paused(metadata):
        return "Paused", "Paused", f"No role runs until the annotation {PAUSED} is removed"
    if metadata.get("deletionTimestamp"):
        return "Deleting", *(said if not holds("Ready") else ("Finalizing", "Its finalizers have not finished"))
    if not main:
        return ("Pending", "NotRun", "No run has finished") if kind.has_status else ("Unknown", "", "It has no status")
    if seen not in (None, metadata.get("generation")):
        return "Pending", "Edited", f"No run has finished since the edit to generation {metadata['generation']}"
    if holds("Stalled"):
        return "Stalled", *said
    if holds("Failure") or said[0] in _FAULTS:
        return "Failing", *said
    return READY if holds("Ready" if main["type"] == "Ready" else "Successful") else "Progressing", *said


def _serves(operator: Heartbeat, kind: Kind, metadata: Object) -> bool:
    in_scope = not operator.namespaces or not kind.namespaced or metadata.get("namespace") in operator.namespaces
    chosen = selectors.matches(selectors.parse(operator.selector), metadata.get("labels"))
    return bool(operator.host) and kind.with_group in operator.kinds and in_scope and chosen
