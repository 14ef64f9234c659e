"""Decides which changes to a watched resource queue it, and with what priority. Pure."""

from collections.abc import Callable, Hashable

from rolecall.config.watch import Watch
from rolecall.kube import field_paths, inheritance
from rolecall.kube.annotations import FAILOVER, RECONCILE, RESTART, is_paused
from rolecall.kube.objects import Key, Object, annotations
from rolecall.loop.workqueue import Priority
from rolecall.sdk import settings
from rolecall.status import conditions, writer

DELETION = "its deletion"
REPLACEMENT = "a new resource of the same name"
_ANY_LABEL = "a label that may make it a canary"


class Predicates:
    def __init__(self, labels_matter: Callable[[], bool]) -> None:
        """While `labels_matter`, any change of labels queues a resource, since labels select an overlay's canaries."""
        self._labels_matter = labels_matter
        self._last: dict[Key, dict[str, Hashable]] = {}

    def evaluate(self, watch: Watch, key: Key, resource: Object, deleted: bool) -> tuple[Priority, str] | None:
        """The priority and the cause, if this version of the resource needs a run."""
        before = self._last.pop(key, None)
        if deleted:
            return Priority.CHANGE, DELETION  # no role runs, but the loop drops its state
        now = self._last[key] = _observed(watch, resource["metadata"])
        if before is None:
            if not watch.selector.matches(resource["metadata"].get("labels")) and not now[DELETION]:
                return None
            return (
                (Priority.PERIODIC, "the operator's start") if _is_ready(resource) else (Priority.CHANGE, "its arrival")
            )
        ignored = None if self._labels_matter() else _ANY_LABEL
        causes = [cause for cause in now if now[cause] != before[cause] and cause != ignored]
        return (Priority.CHANGE, causes[0]) if causes else None


def _observed(watch: Watch, metadata: Object) -> dict[str, Hashable]:
    """The parts of a resource whose change needs a run, keyed by the cause that the log gives.

    Status is left out, since each status write would otherwise cause the next run.
    """
    found = annotations(metadata)
    return {
        REPLACEMENT: metadata["uid"],
        DELETION: metadata.get("deletionTimestamp"),
        "an edit": metadata.get("generation") or metadata["resourceVersion"],
        "a pause or resume": is_paused(metadata),
        **{f"the annotation {name}": found.get(name) for name in (RECONCILE, RESTART, FAILOVER)},
        "its period": settings.annotation(watch, {"metadata": metadata}, "reconcile-period"),
        "its labels": watch.selector.matches(metadata.get("labels")),
        _ANY_LABEL: hash(frozenset((metadata.get("labels") or {}).items())),
        f"the annotation {field_paths.LEAVE}": found.get(field_paths.LEAVE),
        "the metadata that it inherits": found.get(inheritance.RECORD),
        "its annotations": watch.watch_annotations_changes and hash(frozenset(found.items())),
        # A role may read any of them, and the next periodic run may be hours away.
        "a label or an annotation": watch.reconcile_period_with_checks and _hash_of_users_metadata(metadata),
    }


def _hash_of_users_metadata(metadata: Object) -> int:
    """Without ours, which runs write themselves."""
    entries = ((part, *each) for part in ("labels", "annotations") for each in (metadata.get(part) or {}).items())
    return hash(frozenset(entry for entry in entries if not entry[1].startswith("rolecall.dev/")))


def _is_ready(resource: Object) -> bool:
    ready = conditions.condition(writer.status_of(resource), "Ready")
    metadata = resource["metadata"]
    current = ready.get("observedGeneration") == metadata.get("generation") and not metadata.get("deletionTimestamp")
    return current and ready.get("status") == "True"
