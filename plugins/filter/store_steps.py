"""Filters for roles/store/tasks/begin_step.yml. plugin_utils/steps.py has the rules."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..plugin_utils import steps


def step_hold(step: Object, holds: list[Object], unapplied_edits: list[str]) -> Object | None:
    """Returns the `reason` and `message` of the hold that keeps a step back, or null if none does.

    Args:
        step: The variable store_step.
        holds: The holds that the run has placed so far.
        unapplied_edits: The roles whose edits are not in use, because they were made for another release. They may
            forbid a step, so every destructive step waits unless it heals.
    """
    return steps.hold_on(step["name"], plain(holds)) or steps.hold_for_edits(step, unapplied_edits)


def view_allows(step: Object, view_used: str | None) -> bool:
    """Whether the step may act on the last observation.

    Args:
        step: The variable store_step.
        view_used: The fact store_view_used.
    """
    return steps.view_allows(step, view_used)


def spec_change(cr: Object, current: list[Object]) -> Object | None:
    """Returns a hold if the resource was edited, paused, deleted or replaced since the run began, or else null.

    Args:
        current: The result of reading the resource again: a list of one object, or of none.
    """
    return steps.spec_change(cr, current)


def begin_step(step: Object, run: Object, hold: Object | None) -> Object:
    """Returns whether the step is `allowed`, the steps `taken` and `held` so far, and how the view was used.

    Args:
        step: The variable store_step.
        run: `taken`, `held` and `view_used` from before this step, and the `result` of the previous one.
        hold: Why the step must wait, or null.
    """
    return steps.begin_step(plain(step), plain(run), plain(hold))


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {function.__name__: function for function in (begin_step, spec_change, step_hold, view_allows)}
