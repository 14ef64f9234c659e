"""Detects a field that another controller keeps changing. Status calls this a Fight. Pure.

A single change is drift, and the next run repairs it. If the same value has to be restored again and again, the
operator stops restoring it and reports a Conflict.
"""

import hashlib
import json
import time
from collections import OrderedDict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from rolecall.kube import field_paths
from rolecall.kube.annotations import RECONCILE
from rolecall.kube.objects import Key, Object, annotations
from rolecall.status import conditions
from rolecall.status.writer import status_of

REPAIRS, WITHIN = 3, 15 * 60.0  # after this many repairs in this many seconds, the field is left alone
_MOST_FIELDS, _MOST_WRITES = 200, 2000


@dataclass
class _Field:
    value: str  # a digest, since it may be a Secret's
    repairs: list[float] = field(default_factory=list)
    given_up: bool = False

    def is_contested(self, now: float) -> bool:
        return self.given_up or (len(self.repairs) == REPAIRS and now - self.repairs[0] < WITHIN)


@dataclass
class RepairHistory:
    """What the runs of one resource have overwritten, by the object's UID and the field."""

    epoch: tuple[str, str | None]
    inherited_conflict: str = ""  # the message of a Conflict that an earlier operator process reported
    spec_changed: bool = False  # the writes of such a run are not repairs
    _fields: dict[tuple[str, field_paths.Path], _Field] = field(default_factory=dict)

    def overwrote(self, after: Object, paths: Iterable[field_paths.Path]) -> None:
        for path in paths:
            name, value = (after["metadata"]["uid"], path), _digest(field_paths.get(after, path))
            known = self._fields.pop(name, None)
            earlier = known.repairs if known and known.value == value else []
            self._fields[name] = _Field(
                value, earlier if self.spec_changed else [*earlier, time.monotonic()][-REPAIRS:]
            )
        for name in [name for name, known in self._fields.items() if not known.given_up][:-_MOST_FIELDS]:
            del self._fields[name]

    def end_fights(self) -> None:
        """Call after a run with no conflict. The next change to a contested field then counts as drift again."""
        self.inherited_conflict = ""
        self._fields = {name: known for name, known in self._fields.items() if not known.given_up}

    def contested(self, uid: str) -> list[field_paths.Path]:
        now = time.monotonic()
        return [name[1] for name, known in self._fields.items() if name[0] == uid and known.is_contested(now)]

    def gives_up(self, wanted: Object, path: field_paths.Path, label: str) -> bool:
        """Whether to leave the field as it is. `label` is how a Conflict names it."""
        name, value = (wanted["metadata"]["uid"], path), _digest(field_paths.get(wanted, path))
        if name not in self._fields and label in self.inherited_conflict:
            self._fields[name] = _Field(value, given_up=True)
        known = self._fields.get(name)
        if known and known.value == value and known.is_contested(time.monotonic()):
            known.given_up = True
            return True
        return False


class FlapDetector:
    def __init__(self) -> None:
        self._histories: dict[Key, RepairHistory] = {}
        self._writers: OrderedDict[tuple[str, field_paths.Path], tuple[Key, str]] = OrderedDict()

    def history_for(self, key: Key, resource: Object) -> RepairHistory:
        """The resource's history. A new value of the reconcile annotation resets it."""
        epoch = resource["metadata"]["uid"], annotations(resource["metadata"]).get(RECONCILE)
        found, generation = status_of(resource), resource["metadata"].get("generation")
        if key not in self._histories:
            conflict = conditions.condition(found, "Conflict")
            continues = (conflict.get("reason"), conflict.get("observedGeneration")) == ("Fight", generation)
            self._histories[key] = RepairHistory(epoch, conflict["message"] if continues else "")
        elif self._histories[key].epoch != epoch:
            self._histories[key] = RepairHistory(epoch)
        self._histories[key].spec_changed = found.get("observedGeneration", generation) != generation
        return self._histories[key]

    def forget(self, key: Key) -> None:
        self._histories.pop(key, None)

    def wrote(self, key: Key, after: Object, paths: Iterable[field_paths.Path]) -> None:
        for path in paths:
            name = after["metadata"]["uid"], path
            self._writers.pop(name, None)
            self._writers[name] = key, _digest(field_paths.get(after, path))
        while len(self._writers) > _MOST_WRITES:
            self._writers.popitem(last=False)

    def other_writer(self, live: Object, path: field_paths.Path, our_manager: str) -> str:
        """Who else sets the field, in words.

        Our own writes are checked first: all resources of one operator share a field manager, so managedFields
        cannot tell them apart.
        """
        writer, value = self._writers.get((live["metadata"]["uid"], path), (None, ""))
        if writer and value == _digest(field_paths.get(live, path)):
            return str(writer)
        entries = field_paths.managers(live["metadata"], path)
        others = [entry for entry in entries if entry.get("manager") != our_manager] or entries
        if not others:
            return "an unknown controller, which removes it"
        last = max(others, key=lambda entry: entry.get("time") or "")
        how = ", which scales it" if last.get("subresource") == "scale" else ""
        return f"the field manager {last.get('manager')}{how}"


def _digest(value: Any) -> str:
    return (
        ""
        if value is field_paths.ABSENT
        else hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
    )
