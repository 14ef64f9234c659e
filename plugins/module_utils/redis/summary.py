"""The facts about a node that stay the same until there is something for the runbook to look at."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping, Sequence
from typing import Any

import redis

from .client import NodeError, RedisSession, pairs

# Of a line of CLUSTER NODES: all but the times of the last ping and pong, the epoch and the state of the link.
_LASTING_COLUMNS = re.compile(r"^(\S+ \S+ \S+ \S+) \d+ \d+ \d+ \S+(.*)$", re.MULTILINE)

_COMMANDS = (("CLUSTER", "NODES"), ("CLUSTER", "INFO"), ("INFO", "replication"), ("ACL", "LIST"))
# Redis does not report CLIENT PAUSE WRITE. That blocks every script, even one that writes nothing.
PAUSE_TEST = ("EVAL", "return 1", 0)


class Asker:
    """Gets the summary of one node in one round trip, as often as wanted."""

    def __init__(self, session: RedisSession) -> None:
        names = session.node.get("settings")
        self._commands = [*_COMMANDS, *([("CONFIG", "GET", *names)] if names else [])]
        self._session, self._packed = session, session.packed(*self._commands, PAUSE_TEST)

    def ask(self) -> None:
        self._session.send(self._packed)

    def answer(self) -> dict[str, Any]:
        nodes_text, cluster_text, replication_text, acl_list, *settings = self._session.receive(len(self._commands))
        try:
            self._session.receive(1)
        except NodeError as error:
            if not isinstance(error.__cause__, redis.ResponseError):  # scripts may be turned off
                raise
        return summary(nodes_text, cluster_text + replication_text, pairs(settings[0] if settings else []), acl_list)


def summary(nodes_text: str, info_text: str, settings: Mapping[str, str], acl_list: Sequence[str]) -> dict[str, Any]:
    """The module redis_summary_info documents the result. `info_text` has CLUSTER INFO and INFO replication."""
    return {
        "role": "master" if "myself,master" in nodes_text else "replica",
        "serving": "cluster_state:ok" in info_text,
        "link_up": "master_link_status:up" in info_text,
        "view": _checksum(sorted(_LASTING_COLUMNS.findall(nodes_text))),
        "settings": _checksum(sorted(settings.items())),
        "users": _checksum(sorted(acl_list)),
    }


def _checksum(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
