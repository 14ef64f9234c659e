"""Notices: conditions about what the operator does by itself. roles/store/tasks/notice.yml reports them."""

from __future__ import annotations

from ..module_utils.kube.pods import Object


def notice(kind: str, reason: str, message: str, *, is_fine: bool, look_again: float | None = None) -> Object:
    """A condition, and the seconds after which it needs another run. One that is not fine is also shown in Ready."""
    condition = {"type": kind, "status": str(is_fine), "reason": reason, "message": message}
    return {"condition": condition, "timers": [] if look_again is None else [look_again], "is_unmet": False}


def unmet(kind: str, reason: str, message: str) -> Object:
    """A notice that the spec asks for something that cannot be done. The store is then PartlyApplied."""
    return notice(kind, reason, message, is_fine=False) | {"is_unmet": True}


def absent(kind: str) -> Object:
    return {"condition": {"type": kind, "status": "Absent", "reason": "None"}, "timers": [], "is_unmet": False}
