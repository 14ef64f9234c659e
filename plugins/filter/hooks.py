"""Works out which user hooks are due.

An operation, such as scale or upgrade, lasts from an edit of its spec fields until the store is Ready, which takes many
runs. A hook gets its name as `rolecall_hook.step`, so the names in this file call it a step too.

In the store's record, `settled` has those fields as they were when it was last Ready, and `begun` has the target of
each operation whose before hook has run.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain

Steps = Mapping[str, Sequence[str]]  # for each operation, the spec fields whose change starts it


def settled_spec(spec: Object, steps: Steps) -> Object:
    """The spec fields that trigger hooks, to be stored as `settled` in the store's record.

    Args:
        steps: For each operation, such as scale, the spec fields whose change starts it.
    """
    return _part(spec, [name for names in steps.values() for name in names])


def steps_to_begin(cr: Object, steps: Steps, record: Object) -> list[Object]:
    """The operations whose before hook must run. Reverting to the settled spec starts none, so no hook can block it.

    Args:
        steps: For each operation, such as scale, the spec fields whose change starts it.

    Returns:
        For each, its name as `step`, and the values of its fields as `from` and `to`.
    """
    begun = plain(record.get("begun", {}))
    return [each for each in _edits(cr, steps, record) if each["from"] != each["to"] != begun.get(each["step"])]


def steps_to_end(cr: Object, steps: Steps, record: Object) -> list[Object]:
    """The operations whose after hook must run once the store is Ready.

    Args:
        steps: For each operation, such as scale, the spec fields whose change starts it.

    Returns:
        For each, its name as `step`, and the values of its fields as `from` and `to`.
    """
    begun = record.get("begun", {})
    return [each for each in _edits(cr, steps, record) if each["from"] != each["to"] or each["step"] in begun]


def _edits(cr: Object, steps: Steps, record: Object) -> list[Object]:
    """The settled and the wanted values of each operation's fields. Empty for a store that has never been Ready."""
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
