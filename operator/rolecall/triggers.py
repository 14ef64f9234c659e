"""Decides which changes to a watched resource ask for a run, and how urgently. Pure."""

from collections.abc import Hashable

from rolecall import reconcile, status, writes
from rolecall.kube.objects import Key, Object, annotations
from rolecall.sdk import settings
from rolecall.watches.schema import Watch
from rolecall.workqueue import Lane

RECONCILE = "rolecall.dev/reconcile"
DELETION = "its deletion"
REPLACEMENT = "a new resource of the same name"


class Triggers:
    def __init__(self) -> None:
        self._last: dict[Key, dict[str, Hashable]] = {}

    def judge(self, watch: Watch, key: Key, resource: Object, deleted: bool) -> tuple[Lane, str] | None:
        before = self._last.pop(key, None)
        if deleted:
            return Lane.CHANGE, DELETION  # no role runs, but the loop lets go of it
        now = self._last[key] = _aspects(watch, resource["metadata"])
        if before is None:
            if not watch.selector.matches(resource["metadata"].get("labels")) and not now[DELETION]:
                return None
            return (Lane.PERIODIC, "the operator's start") if _was_handled(resource) else (Lane.CHANGE, "its arrival")
        return next(((Lane.CHANGE, cause) for cause in now if now[cause] != before[cause]), None)


def _aspects(watch: Watch, metadata: Object) -> dict[str, Hashable]:
    """Keyed by the cause that the log gives. Status is left out, or each write of it would cause a run."""
    notes = annotations(metadata)
    return {
        REPLACEMENT: metadata["uid"],
        DELETION: metadata.get("deletionTimestamp"),
        "an edit": metadata.get("generation") or metadata["resourceVersion"],
        "a pause or resume": reconcile.is_paused(metadata),
        f"the annotation {RECONCILE}": notes.get(RECONCILE),
        "its period": settings.annotation(watch, {"metadata": metadata}, "reconcile-period"),
        "its labels": watch.selector.matches(metadata.get("labels")),
        "its annotations": watch.watch_annotations_changes and hash(frozenset(notes.items())),
    }


def _was_handled(resource: Object) -> bool:
    ready = status.condition(writes.status_of(resource), "Ready")
    metadata = resource["metadata"]
    current = ready.get("observedGeneration") == metadata.get("generation") and not metadata.get("deletionTimestamp")
    return current and ready.get("status") == "True"
