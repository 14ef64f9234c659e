"""Decides which changes to a watched resource ask for a run, and how urgently. Pure."""

from collections.abc import Hashable

from rolecall.config.watch import Watch
from rolecall.kube import field_paths
from rolecall.kube.objects import Key, Object, annotations
from rolecall.loop import reconciler
from rolecall.loop.workqueue import Lane
from rolecall.proxy.flapping import RECONCILE
from rolecall.sdk import settings
from rolecall.status import conditions, writer

DELETION = "its deletion"
REPLACEMENT = "a new resource of the same name"
_ANY_LABEL = "a label that may make it a canary"


class Triggers:
    def __init__(self) -> None:
        self._last: dict[Key, dict[str, Hashable]] = {}

    def judge(
        self, watch: Watch, key: Key, resource: Object, deleted: bool, has_canaries: bool = False
    ) -> tuple[Lane, str] | None:
        before = self._last.pop(key, None)
        if deleted:
            return Lane.CHANGE, DELETION  # no role runs, but the loop lets go of it
        now = self._last[key] = _aspects(watch, resource["metadata"])
        if before is None:
            if not watch.selector.matches(resource["metadata"].get("labels")) and not now[DELETION]:
                return None
            return (Lane.PERIODIC, "the operator's start") if _was_handled(resource) else (Lane.CHANGE, "its arrival")
        causes = [cause for cause in now if now[cause] != before[cause] and (has_canaries or cause != _ANY_LABEL)]
        return (Lane.CHANGE, causes[0]) if causes else None


def _aspects(watch: Watch, metadata: Object) -> dict[str, Hashable]:
    """Keyed by the cause that the log gives. Status is left out, or each write of it would cause a run."""
    notes = annotations(metadata)
    return {
        REPLACEMENT: metadata["uid"],
        DELETION: metadata.get("deletionTimestamp"),
        "an edit": metadata.get("generation") or metadata["resourceVersion"],
        "a pause or resume": reconciler.is_paused(metadata),
        f"the annotation {RECONCILE}": notes.get(RECONCILE),
        "its period": settings.annotation(watch, {"metadata": metadata}, "reconcile-period"),
        "its labels": watch.selector.matches(metadata.get("labels")),
        _ANY_LABEL: hash(frozenset((metadata.get("labels") or {}).items())),
        f"the annotation {field_paths.LEAVE}": notes.get(field_paths.LEAVE),
        "its annotations": watch.watch_annotations_changes and hash(frozenset(notes.items())),
    }


def _was_handled(resource: Object) -> bool:
    ready = conditions.condition(writer.status_of(resource), "Ready")
    metadata = resource["metadata"]
    current = ready.get("observedGeneration") == metadata.get("generation") and not metadata.get("deletionTimestamp")
    return current and ready.get("status") == "True"
