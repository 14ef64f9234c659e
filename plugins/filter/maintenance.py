"""Decides whether a store may restart pods for a planned change now. Healing is never subject to this."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..plugin_utils.schedule import Schedule, seconds, time_text


def rollout_gate(spec: Object, has_turn: bool, now: float) -> Object:
    """Returns whether a store may restart pods for a planned change now. Healing does not ask.

    Args:
        has_turn: The variable `rolecall_turn`, which is whether the operator's --max-rolling allows this rollout.

    Returns:
        The answer, with the `reason`, `message` and `requeue_after` to report if restarts must wait.
        allowed: Pods may be restarted now.
        open: The maintenance window is open, or there is none. An invalid window counts as closed.
        problems: An error message for an invalid window.
    """
    gate = {"allowed": has_turn, "open": True, "problems": [], "reason": "WaitingForTurn", "requeue_after": "30s"}
    # A store has no turn until it has asked for one, so this is also shown briefly when no other store is restarting.
    gate["message"] = (
        "Waiting to restart pods: the operator's --max-rolling limits how many clusters restart at once. This cluster "
        "continues by itself as soon as the limit allows."
    )
    if not (window := plain(spec.get("maintenanceWindow"))):
        return gate
    closed = gate | {"allowed": False, "open": False, "reason": "WaitingForWindow"}
    try:
        opens = Schedule(window, "spec.maintenanceWindow").after(now - seconds(window["duration"]))
    except ValueError as error:
        return closed | {"problems": [str(error)], "message": str(error)}
    message = f"Restarts wait for the maintenance window, which opens at {time_text(opens)}."
    return (
        gate if opens <= now else closed | {"message": message, "requeue_after": f"{min(math.ceil(opens - now), 60)}s"}
    )


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"rollout_gate": rollout_gate}
