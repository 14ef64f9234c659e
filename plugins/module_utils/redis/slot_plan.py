"""Plans slot moves: an even spread if that fits in memory, or else the closest placement that does."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .cluster_state import even_share
from .topology import SLOT_COUNT, Node, to_bits, to_ranges

MIB = 1 << 20

# Fractions of a master's capacity that stay free for its clients. A new plan leaves PLAN_RESERVE. A shrink that has
# begun may go down to BATCH_RESERVE, so that a few writes do not stall it. At LAST_RESERVE, the batch in flight is
# rolled back.
PLAN_RESERVE, BATCH_RESERVE, LAST_RESERVE = 0.10, 0.05, 0.02

# A slot larger than this fraction of a master's capacity is "heavy", and is placed individually. Others stay in ranges.
HEAVY_SHARE = 0.01

MORE_MEMORY = "raise spec.config.maxmemory (by default half of spec.resources.limits.memory)"

Move = dict[str, Any]


class Refusal(NamedTuple):
    """Why slots cannot move. `reason` is for the Ready condition."""

    reason: str
    message: str


@dataclass(frozen=True)
class Memory:
    """A master's memory, counted as Redis counts it for eviction. A capacity of 0 means no limit."""

    used: int = 0
    capacity: int = 0
    backlog_left: int = 0  # how much the replication backlog can still grow

    def room(self, reserve: float) -> int:
        """Return how many bytes of keys fit.

        Keys also pass through the backlog, taking up to twice their size there.
        """
        if not self.capacity:
            return sys.maxsize
        free = int(self.capacity * (1 - reserve)) - self.used
        return free if free < 0 else max(free - self.backlog_left, free // 3)


@dataclass(frozen=True)
class Usage:
    """What one slot holds."""

    size: int = 0
    buffer: int = 0  # extra memory that the target needs while it receives the largest key
    blocker: str | None = None  # a message about a key that cannot move


@dataclass(frozen=True)
class Placement:
    moves: list[Move] = field(default_factory=list)
    refusal: Refusal | None = None


def even_moves(masters: list[Node]) -> list[Move]:
    """Return the fewest moves that give the remaining shards equal numbers of slots.

    Donors give their highest slots, and receivers take them in shard order. So after any part of a plan has been
    carried out, the next plan is exactly the rest.
    """
    held, shares = _holdings_and_shares(masters)
    needs = {name: share - held[name].bit_count() for name, share in shares.items()}
    moves: list[Move] = []
    for source, bits in held.items():
        surplus = bits & ~_lowest(bits, shares.get(source, 0))
        for target, need in needs.items():
            if surplus and need > 0:
                given = _lowest(surplus, need)
                surplus ^= given
                needs[target] -= given.bit_count()
                moves.append({"source": source, "target": target, "slots": to_ranges(given)})
    return moves


def place(masters: list[Node], memory: Mapping[str, Memory], usage: Mapping[int, Usage]) -> Placement:
    """Return moves that fit, or a refusal. `memory` is by node ID. A slot that is not in `usage` counts as empty.

    Leaving shards are emptied entirely or not at all. Between the remaining shards, as much moves as fits.
    """
    even = even_moves(masters)
    if _Planner(masters, memory, usage, PLAN_RESERVE).accepts(even):
        return Placement(even)
    counts = [to_bits(master["slots"]).bit_count() for master in masters if master["leaving"]]
    if not any(counts):
        return _Planner(masters, memory, usage, PLAN_RESERVE).even_out()
    placement = _Planner(masters, memory, usage, PLAN_RESERVE).drain()
    if placement.refusal and min(counts) < SLOT_COUNT // len(masters):
        return _Planner(masters, memory, usage, BATCH_RESERVE).drain()
    return placement


def slots_in(ranges: Iterable[list[int]]) -> list[int]:
    return [slot for first, last in ranges for slot in range(first, last + 1)]


def mebibytes(size: int) -> str:
    return f"{max(size, 0) / MIB:.1f} MiB"


class _Planner:
    """Builds a placement. It tracks what each remaining shard has been given, and how much more it can take."""

    def __init__(
        self, masters: list[Node], memory: Mapping[str, Memory], usage: Mapping[int, Usage], reserve: float
    ) -> None:
        held, shares = _holdings_and_shares(masters)
        self._pods = {master["id"]: master["pod"] for master in masters}
        self._usage: Mapping[int, Usage] = defaultdict(Usage, usage)
        self._reserve = reserve
        self._slots = {name: slots_in(to_ranges(bits)) for name, bits in held.items()}
        self._owner = {slot: name for name, slots in self._slots.items() for slot in slots}
        self._needs = {name: share - held[name].bit_count() for name, share in shares.items()}
        self._room = {name: memory[name].room(reserve) for name in shares}
        self._buffer = dict.fromkeys(shares, 0)
        limits = [memory[name].capacity for name in shares if memory[name].capacity]
        self._heavy = min(limits, default=sys.maxsize) * HEAVY_SHARE
        self._given: dict[tuple[str, str], int] = defaultdict(int)

    def accepts(self, moves: list[Move]) -> bool:
        return all(
            not self._usage[slot].blocker and self._give(slot, move["target"])
            for move in moves
            for slot in slots_in(move["slots"])
        )

    def drain(self) -> Placement:
        """Place every slot of the leaving shards. Heavy slots go first, each to the shard with the most free memory."""
        slots = [slot for slot, owner in self._owner.items() if owner not in self._needs]
        if blocker := self._blocker(slots):
            return Placement(refusal=blocker)
        total = sum(self._usage[slot].size for slot in slots)
        room = sum(max(room, 0) for room in self._room.values())
        if total > room:
            return self._no_room(
                f"The leaving shards hold {mebibytes(total)}, and the {len(self._room)} that stay have room for "
                f"{mebibytes(room)}"
            )
        light, heavy = self._by_weight(slots)
        for slot in reversed(heavy):
            if not self._give(slot, self._with_most_room()):
                return self._no_room_for(slot)
        light.reverse()
        for target in self._needs:
            while light and self._needs[target] > 0 and self._give(light[-1], target):
                light.pop()
        # Slots are left if a shard filled up before it had its share. The others take them, beyond their own share.
        target = self._with_most_room()
        for slot in reversed(light):
            if not self._give(slot, target):
                target = self._with_most_room()
                # An empty slot makes no shard fuller, so it never keeps a shard from leaving.
                if not self._give(slot, target, force=not self._usage[slot].size):
                    return self._no_room_for(slot)
        return self._placement()

    def even_out(self) -> Placement:
        """Move slots from shards above their share to those below: the highest light slots, then heavy ones."""
        donors = [name for name, need in self._needs.items() if need < 0]
        receivers = [name for name, need in self._needs.items() if need > 0]
        for source in donors:
            light, heavy = self._by_weight(slot for slot in self._slots[source] if not self._usage[slot].blocker)
            offered = [*reversed(heavy), *light]
            for target in receivers:
                while offered and self._needs[source] < 0 < self._needs[target] and self._give(offered[-1], target):
                    offered.pop()
                    self._needs[source] += 1
        if self._given:
            return self._placement()
        blocker = self._blocker(slot for source in donors for slot in self._slots[source])
        if blocker and all(self._usage[slot].blocker for source in donors for slot in self._slots[source]):
            return Placement(refusal=blocker)
        return self._no_room(f"{self._pods[receivers[0]]} has no room for more slots")

    def _give(self, slot: int, target: str, force: bool = False) -> bool:
        """Assign the slot to the target if it fits there, and return whether it did."""
        usage = self._usage[slot]
        buffer = max(self._buffer[target], usage.buffer)
        if usage.size + buffer > self._room[target] and not force:
            return False
        self._buffer[target] = buffer
        self._room[target] -= usage.size
        self._needs[target] -= 1
        self._given[self._owner[slot], target] |= 1 << slot
        return True

    def _by_weight(self, slots: Iterable[int]) -> tuple[list[int], list[int]]:
        """Return the light slots in their order, and the heavy ones from the smallest up."""
        sizes = {slot: self._usage[slot].size for slot in slots}
        heavy = sorted((slot for slot, size in sizes.items() if size > self._heavy), key=sizes.__getitem__)
        return [slot for slot, size in sizes.items() if size <= self._heavy], heavy

    def _with_most_room(self) -> str:
        return max(self._room, key=lambda name: self._room[name] - self._buffer[name])

    def _blocker(self, slots: Iterable[int]) -> Refusal | None:
        blockers = (self._usage[slot].blocker for slot in slots)
        return next((Refusal("KeyCannotMove", blocker) for blocker in blockers if blocker), None)

    def _no_room_for(self, slot: int) -> Placement:
        usage, target = self._usage[slot], self._with_most_room()
        return self._no_room(
            f"Slot {slot} of {self._pods[self._owner[slot]]} needs {mebibytes(usage.size + usage.buffer)} on one "
            f"shard, and the most that any would have left is {mebibytes(self._room[target])}"
        )

    def _no_room(self, fact: str) -> Placement:
        message = f"{fact}, with {self._reserve:.0%} kept free for writes. To make room, {MORE_MEMORY} or delete data."
        return Placement(refusal=Refusal("InsufficientMemory", message))

    def _placement(self) -> Placement:
        given = self._given.items()
        return Placement([{"source": ends[0], "target": ends[1], "slots": to_ranges(bits)} for ends, bits in given])


def _holdings_and_shares(masters: list[Node]) -> tuple[dict[str, int], dict[str, int]]:
    """Return each master's slots, and how many each remaining master should own. A disputed slot counts once."""
    masters = sorted(masters, key=lambda master: master["shard"])
    held, seen = {}, 0
    for master in masters:
        held[master["id"]] = to_bits(master["slots"]) & ~seen
        seen |= held[master["id"]]
    return held, _shares([master["id"] for master in masters if not master["leaving"]], held)


def _shares(staying: list[str], held: dict[str, int]) -> dict[str, int]:
    """Return how many slots each remaining master should own.

    The remainder of the division goes first to shards that already have an extra slot, then as in a new cluster.
    """
    if not staying:
        raise ValueError("masters: no shard stays, so the slots have nowhere to go. Set leaving to false on one")
    base, odd = divmod(SLOT_COUNT, len(staying))

    def priority(index: int) -> tuple[bool, int]:
        first, last = even_share(index, len(staying))
        return held[staying[index]].bit_count() > base, last - first

    larger = sorted(range(len(staying)), key=priority, reverse=True)[:odd]
    return {name: base + (index in larger) for index, name in enumerate(staying)}


def _lowest(bits: int, count: int) -> int:
    taken = []
    for first, last in to_ranges(bits):
        if count > 0:
            taken.append([first, min(last, first + count - 1)])
        count -= last - first + 1
    return to_bits(taken)
