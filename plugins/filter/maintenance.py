"""Whether a store may restart pods for a planned change now. Healing never asks."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..plugin_utils.schedule import Rhythm, seconds, time_text


def roll_gate(spec: Object, has_turn: bool, now: float) -> Object:
    """If not `allowed`, the rest is what to report. A window that cannot be read stays shut."""
    gate = {"allowed": has_turn, "open": True, "problems": [], "reason": "WaitingForTurn", "requeue_after": "30s"}
    gate["message"] = "Restarts wait until fewer stores are rolling."
    if not (window := plain(spec.get("maintenanceWindow"))):
        return gate
    shut = gate | {"allowed": False, "open": False, "reason": "WaitingForWindow"}
    try:
        opens = Rhythm(window, "spec.maintenanceWindow").after(now - seconds(window["duration"]))
    except ValueError as error:
        return shut | {"problems": [str(error)], "message": str(error)}
    message = f"Restarts wait for the maintenance window, which opens at {time_text(opens)}."
    return gate if opens <= now else shut | {"message": message, "requeue_after": f"{min(math.ceil(opens - now), 60)}s"}


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"roll_gate": roll_gate}
