"""Reads the log of a server that has crashed, to learn whether its volume is damaged."""

from __future__ import annotations

from typing import Any

from ..kube.pod_log import crash_log
from .log import damage
from .topology import Node


def with_damage(node: Node, params: dict[str, Any]) -> Node:
    """Add `damage` from the crash log. A server that answers in any way has started, so it has no damage."""
    if node["reachable"] or node["busy"] or node["login_refused"] or not node.get("crashed") or node.get("lost"):
        return node | {"damage": None}
    log = crash_log(params["namespace"], node["pod"], previous=bool(node["ip"]), timeout=params["timeout"])
    return node | {"damage": damage(log) or node.get("damage")}
