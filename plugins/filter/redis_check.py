"""Builds the check that a run of a RedisCluster leaves with the operator."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..module_utils.kube.pods import Object
from ..module_utils.plain import plain
from ..module_utils.redis.topology import Node


def redis_check(nodes: list[Node], login: Object) -> Object:
    """Return an entry for `checks` of rolecall.ops.report, which repeats redis_summary_info.

    It leaves out the nodes that are silent or busy. The cluster is then not Ready, and its runs poll for them.

    Args:
        nodes: The result of the module redis_node_info.
        login: The options that the redis_* modules share.
    """
    steady = [node for node in plain(nodes) if node["reachable"] and not node["busy"]]
    asked = [
        {"pod": node["pod"], "ip": node["ip"], "settings": list(node.get("wanted_settings", ()))} for node in steady
    ]
    return {
        "name": "redis",
        "module": "rolecall.ops.redis_summary_info",
        "args": {**login, "nodes": asked, "timeout": 2},
        "returned": {"nodes": {node["pod"]: node["summary"] for node in steady}},
    }


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"redis_check": redis_check}
