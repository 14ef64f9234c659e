"""Keeps the summary of a cluster current with few requests."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ..turns import in_turns
from . import summary
from .client import Session
from .status import describe


class Asker:
    def __init__(
        self,
        sessions: Mapping[str, Session],
        defragment_above: int,
        defragment_waste_percent: int,
        volume_limits: Mapping[str, int] | None = None,
    ) -> None:
        self._volume_limits = volume_limits or {}
        self._sessions, self._limits = sessions, (defragment_above, defragment_waste_percent)
        self._members: dict[str, dict[str, Any]] = {}
        self._cluster: dict[str, Any] = {}

    def answers_under_one_leader(self) -> Iterator[dict[str, Any]]:
        """Yields results of etcd_summary_info until the leader changes. Everything is asked for the first.

        The leader's status shows an election, an alarm and a lost quorum, so it is read for each. The rest take turns.
        """
        for name in self._sessions:
            self._ask_status(name)
        if not (leader := next(filter(self._leads, self._sessions), None)):
            yield {"members": dict(self._members), "cluster": None}
            return
        self._ask_list(leader)
        self._ask_auth(leader)
        followers = [(self._ask_status, name) for name in self._sessions if name != leader]
        for questions in in_turns([(self._ask_list, leader), (self._ask_auth, leader), *followers]):
            yield {"members": dict(self._members), "cluster": summary.of_leader(**self._cluster)}
            self._ask_status(leader)
            if not self._leads(leader):
                return
            for ask, name in questions:
                ask(name)

    def _leads(self, name: str) -> bool:
        return bool(self._members[name]["leader"] == self._members[name]["id"])

    def _ask_status(self, name: str) -> None:
        status = describe(self._sessions[name].call("maintenance/status"))
        self._members[name] = summary.of_member(status, *self._limits, self._volume_limits.get(name))

    def _ask_list(self, name: str) -> None:
        self._cluster["listed"] = self._sessions[name].members()

    def _ask_auth(self, name: str) -> None:
        self._cluster["auth_enabled"] = self._sessions[name].read_demands_login()
