"""Which of a team's hooks are due. A step lasts from an edit of its fields until the store is Ready."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain

Steps = Mapping[str, Sequence[str]]  # the fields of the spec that each step follows


def settled_spec(spec: Object, steps: Steps) -> Object:
    """For `settled` in the store's record."""
    return _part(spec, [name for names in steps.values() for name in names])


def steps_to_begin(cr: Object, steps: Steps, record: Object) -> list[Object]:
    """Going back to what was settled begins nothing, so that no hook can stand in its way."""
    begun = plain(record.get("begun", {}))
    return [each for each in _edits(cr, steps, record) if each["from"] != each["to"] != begun.get(each["step"])]


def steps_to_end(cr: Object, steps: Steps, record: Object) -> list[Object]:
    begun = record.get("begun", {})
    return [each for each in _edits(cr, steps, record) if each["from"] != each["to"] or each["step"] in begun]


def _edits(cr: Object, steps: Steps, record: Object) -> list[Object]:
    """None for a store that has never been Ready."""
    settled = record.get("settled", {})
    return [
        {"step": step, "from": _part(settled, names), "to": _part(cr["spec"], names)}
        for step, names in (steps.items() if settled else ())
    ]


def _part(values: Object, names: Sequence[str]) -> Object:
    return {name: values[name] for name in names if name in values}


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {function.__name__: function for function in (settled_spec, steps_to_begin, steps_to_end)}
