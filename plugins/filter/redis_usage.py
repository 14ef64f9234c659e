"""Filters about the memory and disk that Redis servers use."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..module_utils.redis.topology import Node


def redis_volume_needs(nodes: list[Node]) -> dict[str, int]:
    """Return how many bytes of its volume each server that has answered needs, by pod.

    Args:
        nodes: The observed servers, each with `pod`, `reachable` and its `usage`.
    """
    return {node["pod"]: node["usage"]["disk"] for node in nodes if node["reachable"]}


def redis_usage_checks(
    nodes: list[Node],
    login: Object,
    disk_limits: Mapping[str, int],
    memory_ranges: Mapping[str, list[int]] | None = None,
) -> list[Object]:
    """Return a check for rolecall.ops.report that repeats redis_usage_info, in a list. Empty if nothing is watched.

    Args:
        nodes: The observed servers, each with `pod`, `ip`, `reachable` and `busy`.
        login: The options that the redis_* modules share.
        disk_limits: `limits` from the filter volume_plan.
        memory_ranges: For each pod, the range of memory use in which autoscaling has nothing to decide.
    """
    watched = {"disk": {pod: [0, limit] for pod, limit in disk_limits.items()}, "memory": plain(memory_ranges or {})}
    asked = [
        {"pod": node["pod"], "ip": node["ip"], "ranges": ranges}
        for node in (nodes if any(watched.values()) else ())
        if node["reachable"] and not node["busy"]
        if (ranges := {name: by_pod[node["pod"]] for name, by_pod in watched.items() if node["pod"] in by_pod})
    ]
    if not asked:
        return []
    returned = {name: {node["pod"]: "within" for node in asked if name in node["ranges"]} for name in watched}
    args = {**login, "nodes": asked, "timeout": 2}
    return [{"name": "usage", "module": "rolecall.ops.redis_usage_info", "args": args, "returned": returned}]


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {function.__name__: function for function in (redis_usage_checks, redis_volume_needs)}
