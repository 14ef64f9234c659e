"""The proxy's part in checks: it takes them from a run, and between runs it lets them read what the run could read."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from rolecall.engine.checks.check import Check
from rolecall.kube.client import ApiError, Client
from rolecall.proxy import allowed_writes
from rolecall.proxy.calls import Target

_MOST_CHECKS = 10


def take(body: bytes, checks: dict[str, Check]) -> None:
    """Adds the checks of one report to those of its run. Raises ApiError for too many."""
    merged = checks | {each["name"]: Check.from_json(each) for each in json.loads(body)}
    if len(merged) > _MOST_CHECKS:
        raise ApiError(422, f"a run may leave {_MOST_CHECKS} checks at most. Let one module call ask for more")
    checks.update(merged)


@dataclass(frozen=True)
class CheckSession:
    client: Client
    confined_to: str | None  # the namespace, if the watch is confined
    writes: Sequence[str] | None  # the kinds that its run could write, if the watch declares them
    may_exec: bool  # the role has vouched that its command only reads

    def allows(self, method: str, target: Target | None, upgrades: bool) -> bool:
        if target and (target.group, target.plural, target.subresource) == ("", "pods", "exec"):
            return self.may_exec and (self.writes is None or "Pod" in self.writes)
        return not allowed_writes.is_write(method, target, upgrades)
