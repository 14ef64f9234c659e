"""Works out from the masters' memory how many shards a RedisCluster with spec.autoscaling should have.

Shards are added when a master reaches the threshold. One is removed when every master has stayed below half of it. So
no master reaches the threshold through a removal, even if it gets all of the removed shard's data.

The key `autoscaling` of the store's record has:

    shards, specShards  The chosen number, and what spec.shards was then. sizes.py reads these.
    changing            The cluster has not reached that number yet.
    from                The number before, if memory is the cause of this change, and not an edit.
    changed             When the cluster last reached a new number. The cool-down starts then.
    lowSince            Since when every master has been below half of the threshold.
    refused             The `reason` and the `time` of the last removal that had to be called off.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from statistics import fmean
from typing import Any, TypedDict

from ...module_utils.kube.pods import Object
from ...module_utils.redis.topology import Node
from .. import notices, sizes
from ..schedule import seconds, time_text

CONDITION = "Autoscaling"
AIM = 0.8  # of the threshold: how full the masters are on average, at most, after shards were added
# Of maxmemory. A check waits for memory to fall at least this much, so that use near a limit starts few runs.
MARGIN = 0.02
_POLL_SECONDS = 30
RETRY_SECONDS = 24 * 3600  # after a removal was refused


class Plan(TypedDict):
    record: Object | None  # the key `autoscaling` of the record, if the proposal is not carried out
    proposal: Object | None  # `shards`, the `reason` and `message` for an Event, and the `record` that carries it out
    notice: Object
    ranges: dict[str, list[int]]  # for each master's pod, the memory use in bytes that needs no new decision


OFF: Plan = {"record": None, "proposal": None, "notice": notices.absent(CONDITION), "ranges": {}}


@dataclass(frozen=True)
class Facts:
    masters: list[Node]  # of the shards in order, each with `pod`, `slots`, `usage`, `capacity` and `eviction_policy`
    is_steady: bool  # the cluster is healthy, and no change of its pods or slots is due
    is_blocked: bool  # the cluster is healthy, and a hook keeps it from scaling
    refusal: Object | None  # why the slots of the leaving shards cannot move
    now: float


def plan(spec: Object, record: Object, facts: Facts) -> Plan:
    planner = _Planner(spec, record, facts)
    return planner.undo() or planner.wait() or planner.decide()


class _Planner:
    def __init__(self, spec: Object, record: Object, facts: Facts) -> None:
        self._settings, self._facts = spec["autoscaling"], facts
        self._high = self._settings["memoryPercent"] / 100
        self._low = self._high / 2
        self._count = sizes.shard_count(spec, record)
        self._memo = dict(record.get("autoscaling", {}))
        if self._memo.get("shards", record.get("settled", {}).get("shards", self._count)) != self._count:
            self._memo = {"changing": True}  # by an edit of spec.shards or of the bounds
        if self._memo.get("specShards") != spec["shards"]:
            self._memo.pop("refused", None)
        self._memo |= {"shards": self._count, "specShards": spec["shards"]}
        self._shares = {
            each["pod"]: each["usage"]["memory"] / each["capacity"] for each in facts.masters if each["capacity"]
        }
        self._outside = (
            f" spec.shards ({spec['shards']}) is above spec.autoscaling.maxShards, which wins."
            if spec["shards"] > self._settings["maxShards"]
            else ""
        )

    def undo(self) -> Plan | None:
        """Calls off a change that cannot go on. No person has chosen that number, so none would revert it."""
        facts, before = self._facts, self._memo.get("from")
        serving = max((index + 1 for index, master in enumerate(facts.masters) if master["slots"]), default=0)
        if facts.refusal and self._count < serving <= self._settings["maxShards"]:
            message = f"Staying at {serving} shards, because the slots cannot move: {facts.refusal['message']}"
            refused = {"reason": facts.refusal["reason"], "time": int(facts.now)}
            return self._propose(serving, "ScalingCalledOff", message, {"refused": refused})
        if not (facts.is_blocked and before == len(facts.masters) == serving and self._is_in_bounds(before)):
            return None
        is_still_needed = self._fullest >= self._high if self._count > before else self._fullest < self._low
        if is_still_needed and not self._obstacle():
            return None
        return self._propose(
            before, "ScalingCalledOff", f"Staying at {before} shards, since {self._count} are no longer needed."
        )

    def wait(self) -> Plan | None:
        """Nothing is decided during a change, or while some master's memory is not known."""
        if obstacle := self._obstacle():
            self._memo.pop("lowSince", None)
        if self._facts.is_steady and len(self._facts.masters) == self._count and self._memo.pop("changing", None):
            self._memo.pop("from", None)
            self._memo["changed"] = math.ceil(self._facts.now)
        if obstacle:
            return {"record": self._memo, "proposal": None, "notice": obstacle, "ranges": {}}
        if "changing" in self._memo:
            return self._keep("Scaling", f"Scaling to {self._count} shards.")
        if not self._facts.is_steady or len(self._facts.masters) != self._count:
            return self._keep("Waiting", "Memory is compared once the cluster is healthy and no other change is due.")
        return None

    def decide(self) -> Plan:
        if self._fullest >= self._low:
            self._memo.pop("lowSince", None)
        if self._fullest >= self._high:
            return self._when_full()
        if self._count == self._settings["minShards"]:
            self._memo.pop("lowSince", None)
            return self._within_limits(0)
        return self._when_low() if self._fullest < self._low else self._within_limits(self._low)

    def _when_full(self) -> Plan:
        mean, settings = fmean(self._shares.values()), self._settings
        fact = f"{self._fullest_pod} uses {self._fullest:.0%} of maxmemory"
        ranges = self._ranges(self._high, math.inf)
        if mean < self._low:
            message = (
                f"{fact}, but the masters average {mean:.0%}, so more shards would hardly help. Look for a large key "
                "or a much used hash tag, or raise maxmemory."
            )
            ceilings = {pod: share + max(self._low - mean, MARGIN) for pod, share in self._shares.items()}
            return self._keep("UnevenData", message, self._ranges(self._high, ceilings), is_fine=False)
        if self._count == settings["maxShards"]:
            message = (
                f"{fact}, and spec.autoscaling.maxShards is {self._count}. Raise that or maxmemory, or delete data."
            )
            return self._keep("AtMaxShards", message, ranges, is_fine=False)
        if (due := self._end_of_cooldown) > self._facts.now:
            return self._keep("CoolingDown", f"{fact}. Shards are added at {time_text(due)}.", ranges, until=due)
        needed = math.ceil(self._count * mean / (AIM * self._high))
        count = min(max(needed, self._count + 1), settings["maxShards"])
        message = f"Scaling from {self._count} to {count} shards, because {fact}."
        return self._propose(count, "Autoscaled", message, {"from": self._count})

    def _when_low(self) -> Plan:
        since = self._memo.setdefault("lowSince", math.ceil(self._facts.now))
        fact, ranges = f"no master uses {self._low * 100:g}% of maxmemory", self._ranges(0, self._low)
        due = max(since + seconds(self._settings["scaleInAfter"]), self._end_of_cooldown)
        if (refused := self._memo.get("refused")) and (retry := refused["time"] + RETRY_SECONDS) > self._facts.now:
            message = (
                f"A shard could not be removed ({refused['reason']}). That is tried again at {time_text(retry)}, or "
                "when you edit spec.shards."
            )
            return self._keep("ScaleInRefused", message, ranges, until=retry, is_fine=False)
        if due > self._facts.now:
            message = f"A shard is removed at {time_text(due)}, if until then {fact}."
            return self._keep("WaitingToScaleIn", message, ranges, until=due)
        message = f"Scaling from {self._count} to {self._count - 1} shards, because {fact}."
        return self._propose(self._count - 1, "Autoscaled", message, {"from": self._count, "lowSince": since})

    def _within_limits(self, floor: float) -> Plan:
        at_most = self._count == self._settings["maxShards"]
        future = (
            "which is the maximum" if at_most else f"and gets more when a master uses {self._high:.0%} of maxmemory"
        )
        return self._keep(
            "WithinLimits", f"The cluster has {self._count} shards, {future}.", self._ranges(floor, self._high)
        )

    def _obstacle(self) -> Object | None:
        """A notice if memory says nothing about how many shards this cluster needs."""
        masters = self._facts.masters
        if policy := next(
            (each["eviction_policy"] for each in masters if each["eviction_policy"] != "noeviction"), None
        ):
            message = (
                f"Autoscaling is off, because a cache with maxmemory-policy {policy} is full by design. Remove "
                "spec.autoscaling and set spec.shards, or use the policy noeviction."
            )
            return notices.notice(CONDITION, "EvictsKeys", message, is_fine=False)
        if len(self._shares) < len(masters):
            message = (
                "spec.autoscaling needs a limit on memory: set spec.resources.limits.memory or spec.config.maxmemory."
            )
            return notices.unmet(CONDITION, "NoMemoryLimit", message)
        return None

    def _ranges(self, floor: float, ceiling: float | dict[str, float]) -> dict[str, list[int]]:
        """Any master may rise to the ceiling. A fall below the floor matters only once the fullest has fallen too."""
        ranges = {}
        for master in self._facts.masters:
            pod, capacity = master["pod"], master["capacity"]
            low = max(min(floor, self._fullest - MARGIN), 0) if pod == self._fullest_pod else 0
            high = ceiling[pod] if isinstance(ceiling, dict) else ceiling
            ranges[pod] = [int(low * capacity), 2**62 if math.isinf(high) else math.ceil(high * capacity)]
        return ranges

    def _keep(
        self,
        reason: str,
        message: str,
        ranges: dict[str, list[int]] | None = None,
        *,
        until: float | None = None,
        is_fine: bool = True,
    ) -> Plan:
        look_again = None if until is None else until - self._facts.now
        notice = notices.notice(CONDITION, reason, message + self._outside, is_fine=is_fine, look_again=look_again)
        return {"record": self._memo, "proposal": None, "notice": notice, "ranges": ranges or {}}

    def _propose(self, count: int, reason: str, message: str, more: dict[str, Any] | None = None) -> Plan:
        record = {"shards": count, "specShards": self._memo["specShards"], "changing": True, **(more or {})}
        proposal = {"shards": count, "reason": reason, "message": message, "record": record}
        waits = f"The cluster should have {count} shards, and the step autoscale has not run yet."
        return self._keep("ChangeDue", waits, until=self._facts.now + _POLL_SECONDS) | {"proposal": proposal}

    def _is_in_bounds(self, count: int) -> bool:
        return bool(self._settings["minShards"] <= count <= self._settings["maxShards"])

    @property
    def _end_of_cooldown(self) -> float:
        return float(self._memo["changed"] + seconds(self._settings["cooldown"])) if "changed" in self._memo else 0

    @property
    def _fullest_pod(self) -> str:
        return str(max(self._shares, key=self._shares.__getitem__))

    @property
    def _fullest(self) -> float:
        return float(max(self._shares.values(), default=0))
