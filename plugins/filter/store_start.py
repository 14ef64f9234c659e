"""Filters for the first seconds of a new store, in which there is nothing to do but wait for its pods."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..module_utils.kube.pods import Object, condition, created, is_ready, is_running, why_waiting
from ..module_utils.plain import plain
from ..plugin_utils import records

_USUAL_START_SECONDS = 15


def is_just_created(cr: Object, now: float) -> bool:
    """Whether a store is seconds old, has not formed, and was waiting for its pods when it last ran with this spec."""
    ready = condition(cr, "Ready")
    if ready.get("reason") != "WaitingForPods" or ready.get("observedGeneration") != cr["metadata"].get("generation"):
        return False
    return abs(now - created(cr)) < _USUAL_START_SECONDS and not records.record_of_store(cr, []).get("formed")


def start_progress(pods: list[Object], wanted: int) -> str:
    """A sentence on the pods that are starting. Empty if all `wanted` run, or if any is missing or has a problem."""
    waiting = [pod for pod in plain(pods) if not is_running(pod)]
    if len(pods) != wanted or not waiting or any(why_waiting(pod)[0] != "is starting" for pod in waiting):
        return ""
    return f"{len(pods) - len(waiting)} of {len(pods)} pods are running; {waiting[0]['metadata']['name']} is starting."


def all_ready(pods: list[Object]) -> bool:
    """Whether every pod is ready."""
    return all(map(is_ready, plain(pods)))


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {function.__name__: function for function in (all_ready, is_just_created, start_progress)}
