"""Reads the log of a server that has crashed, to learn whether its volume is damaged."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from ..crashes import lacks_resources
from ..kube.pod_log import crash_log
from .client import Node

_LOG_SECONDS = 5
_STORAGE_ERROR = re.compile(r"\[ERROR\].*(\[InnoDB\]|Data Dictionary|binlog|binary log|tc log)", re.IGNORECASE)
_OTHER_CAUSE = re.compile(
    r"\[ERROR\].*(unknown (variable|option)|Error while setting|(up|down)grade|Unable to lock|lower_case_table_names"
    r"|buffer pool|page[ _]size)",
    re.IGNORECASE,
)


def is_damage(log: str) -> bool:
    return bool(_STORAGE_ERROR.search(log)) and not (_OTHER_CAUSE.search(log) or lacks_resources(log))


def with_damage(node: Node, params: Mapping[str, Any]) -> Node:
    """Adds `damaged`. A server that answers in any way has started, so it has no damage.

    If the log cannot be read, the node keeps what its termination message has shown.
    """
    if not (node["stopped"] and node.get("crashed")) or node.get("lost"):
        return node | {"damaged": False}
    log = crash_log(params["namespace"], node["pod"], previous=bool(node["ip"]), timeout=_LOG_SECONDS)
    return node | {"damaged": is_damage(log) if log else node.get("damaged", False)}
