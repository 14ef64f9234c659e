"""Tells a fight over a field from drift: the same value has to be put back again and again. Pure."""

import hashlib
import json
import time
from collections import OrderedDict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from rolecall.kube import field_paths
from rolecall.kube.objects import Key, Object, annotations
from rolecall.status import conditions
from rolecall.status import writer as writes

RECONCILE = "rolecall.dev/reconcile"
REPAIRS, WITHIN = 3, 15 * 60.0  # after so many in so many seconds, the next one is not made
_MOST_FIELDS, _MOST_WRITES = 200, 2000


@dataclass
class _Field:
    value: str  # a digest, since it may be a Secret's
    repairs: list[float] = field(default_factory=list)
    given_up: bool = False

    def is_contested(self, now: float) -> bool:
        return self.given_up or (len(self.repairs) == REPAIRS and now - self.repairs[0] < WITHIN)


@dataclass
class Record:
    """What the runs of one resource have overwritten, by the object's UID and the field."""

    epoch: tuple[str, str | None]
    inherited: str = ""  # the Conflict that an earlier operator process raised
    is_for_an_edit: bool = False  # what this run changes is then no repair
    _fields: dict[tuple[str, field_paths.Path], _Field] = field(default_factory=dict)

    def overwrote(self, after: Object, paths: Iterable[field_paths.Path]) -> None:
        for path in paths:
            name, value = (after["metadata"]["uid"], path), _digest(field_paths.get(after, path))
            known = self._fields.pop(name, None)
            earlier = known.repairs if known and known.value == value else []
            self._fields[name] = _Field(
                value, earlier if self.is_for_an_edit else [*earlier, time.monotonic()][-REPAIRS:]
            )
        for name in [name for name, known in self._fields.items() if not known.given_up][:-_MOST_FIELDS]:
            del self._fields[name]

    def end_fights(self) -> None:
        """After a run that met none. The next change to such a field is drift again."""
        self.inherited = ""
        self._fields = {name: known for name, known in self._fields.items() if not known.given_up}

    def contested(self, uid: str) -> list[field_paths.Path]:
        now = time.monotonic()
        return [name[1] for name, known in self._fields.items() if name[0] == uid and known.is_contested(now)]

    def gives_up(self, wanted: Object, path: field_paths.Path, label: str) -> bool:
        """Whether to leave the field as it is. `label` is how a Conflict names it."""
        name, value = (wanted["metadata"]["uid"], path), _digest(field_paths.get(wanted, path))
        if name not in self._fields and label in self.inherited:
            self._fields[name] = _Field(value, given_up=True)
        known = self._fields.get(name)
        if known and known.value == value and known.is_contested(time.monotonic()):
            known.given_up = True
            return True
        return False


class Fights:
    def __init__(self) -> None:
        self._records: dict[Key, Record] = {}
        self._writers: OrderedDict[tuple[str, field_paths.Path], tuple[Key, str]] = OrderedDict()

    def record(self, key: Key, resource: Object) -> Record:
        """A new value of the reconcile annotation starts it anew."""
        epoch = resource["metadata"]["uid"], annotations(resource["metadata"]).get(RECONCILE)
        found, generation = writes.status_of(resource), resource["metadata"].get("generation")
        if key not in self._records:
            conflict = conditions.condition(found, "Conflict")
            goes_on = (conflict.get("reason"), conflict.get("observedGeneration")) == ("Fight", generation)
            self._records[key] = Record(epoch, conflict["message"] if goes_on else "")
        elif self._records[key].epoch != epoch:
            self._records[key] = Record(epoch)
        self._records[key].is_for_an_edit = found.get("observedGeneration", generation) != generation
        return self._records[key]

    def forget(self, key: Key) -> None:
        self._records.pop(key, None)

    def wrote(self, key: Key, after: Object, paths: Iterable[field_paths.Path]) -> None:
        for path in paths:
            name = after["metadata"]["uid"], path
            self._writers.pop(name, None)
            self._writers[name] = key, _digest(field_paths.get(after, path))
        while len(self._writers) > _MOST_WRITES:
            self._writers.popitem(last=False)

    def other_party(self, live: Object, path: field_paths.Path, our_manager: str) -> str:
        """Resources of one operator share a field manager, so the API server cannot tell them apart."""
        writer, value = self._writers.get((live["metadata"]["uid"], path), (None, ""))
        if writer and value == _digest(field_paths.get(live, path)):
            return str(writer)
        entries = field_paths.managers(live["metadata"], path)
        others = [entry for entry in entries if entry.get("manager") != our_manager] or entries
        if not others:
            return "a party that removes it"
        last = max(others, key=lambda entry: entry.get("time") or "")
        how = ", which scales it" if last.get("subresource") == "scale" else ""
        return f"the field manager {last.get('manager')}{how}"


def _digest(value: Any) -> str:
    return (
        ""
        if value is field_paths.ABSENT
        else hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
    )
