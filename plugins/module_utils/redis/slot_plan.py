"""Which slots move where: even shares if they fit in memory, else the nearest placement that does."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .cluster_state import even_share
from .topology import SLOT_COUNT, Node, to_bits, to_ranges

MIB = 1 << 20

# Shares of a master's capacity that stay free for its clients. A plan leaves the first. A shrink that has begun may go
# on to the second, so that a few writes do not stall it. At the third, a batch in flight is taken back.
PLAN_RESERVE, BATCH_RESERVE, LAST_RESERVE = 0.10, 0.05, 0.02

# A slot above this share of a master's capacity is placed on its own. The others stay in ranges.
HEAVY_SHARE = 0.01

MORE_MEMORY = "raise spec.config.maxmemory (by default half of spec.resources.limits.memory)"

Move = dict[str, Any]


class Refusal(NamedTuple):
    """Why slots cannot move. `reason` is for the Ready condition."""

    reason: str
    message: str


@dataclass(frozen=True)
class Memory:
    """A master's memory, as its eviction counts it. A capacity of 0 is no limit."""

    used: int = 0
    capacity: int = 0
    backlog_left: int = 0  # how much the replication backlog can still grow

    def room(self, reserve: float) -> int:
        """The bytes of keys that fit. They also pass through the backlog, where they take up to twice their size."""
        if not self.capacity:
            return sys.maxsize
        free = int(self.capacity * (1 - reserve)) - self.used
        return free if free < 0 else max(free - self.backlog_left, free // 3)


@dataclass(frozen=True)
class Usage:
    """What one slot holds."""

    size: int = 0
    buffer: int = 0  # what the target needs besides, while the largest key arrives
    obstacle: str | None = None  # names a key that cannot move


@dataclass(frozen=True)
class Placement:
    moves: list[Move] = field(default_factory=list)
    refusal: Refusal | None = None


def even_moves(masters: list[Node]) -> list[Move]:
    """The fewest moves that give the shards that stay equal numbers of slots.

    Donors give their highest slots, and the receivers take them in the order of the shards. So whatever part of a plan
    is carried out, the next plan is exactly the rest.
    """
    held, shares = _holdings_and_shares(masters)
    needs = {name: share - held[name].bit_count() for name, share in shares.items()}
    moves: list[Move] = []
    for source, bits in held.items():
        spare = bits & ~_lowest(bits, shares.get(source, 0))
        for target, need in needs.items():
            if spare and need > 0:
                given = _lowest(spare, need)
                spare ^= given
                needs[target] -= given.bit_count()
                moves.append({"source": source, "target": target, "slots": to_ranges(given)})
    return moves


def place(masters: list[Node], memory: Mapping[str, Memory], usage: Mapping[int, Usage]) -> Placement:
    """Moves that fit, or a refusal. `memory` is by node ID, and a slot that is not in `usage` counts as empty.

    Leaving shards are emptied entirely or not at all. Among shards that stay, it moves as much as fits.
    """
    even = even_moves(masters)
    if _Board(masters, memory, usage, PLAN_RESERVE).accepts(even):
        return Placement(even)
    counts = [to_bits(master["slots"]).bit_count() for master in masters if master["leaving"]]
    if not any(counts):
        return _Board(masters, memory, usage, PLAN_RESERVE).even_out()
    placement = _Board(masters, memory, usage, PLAN_RESERVE).drain()
    if placement.refusal and min(counts) < SLOT_COUNT // len(masters):
        return _Board(masters, memory, usage, BATCH_RESERVE).drain()
    return placement


def slots_in(ranges: Iterable[list[int]]) -> list[int]:
    return [slot for first, last in ranges for slot in range(first, last + 1)]


def mebibytes(size: int) -> str:
    return f"{max(size, 0) / MIB:.1f} MiB"


class _Board:
    """A placement in the making: what each shard that stays has been given, and what it can still take."""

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
            not self._usage[slot].obstacle and self._give(slot, move["target"])
            for move in moves
            for slot in slots_in(move["slots"])
        )

    def drain(self) -> Placement:
        """Places every slot of the leaving shards: the heavy ones first, where there is most room."""
        slots = [slot for slot, owner in self._owner.items() if owner not in self._needs]
        if obstacle := self._obstacle(slots):
            return Placement(refusal=obstacle)
        total = sum(self._usage[slot].size for slot in slots)
        room = sum(max(room, 0) for room in self._room.values())
        if total > room:
            return self._no_room(
                f"The leaving shards hold {mebibytes(total)}, and the {len(self._room)} that stay have room for "
                f"{mebibytes(room)}"
            )
        light, heavy = self._by_weight(slots)
        for slot in reversed(heavy):
            if not self._give(slot, self._roomiest()):
                return self._no_room_for(slot)
        light.reverse()
        for target in self._needs:
            while light and self._needs[target] > 0 and self._give(light[-1], target):
                light.pop()
        # Some shard is full before it has its share. The others take the rest, beyond theirs.
        target = self._roomiest()
        for slot in reversed(light):
            if not self._give(slot, target):
                target = self._roomiest()
                # An empty slot makes no shard fuller, so it never keeps a shard from leaving.
                if not self._give(slot, target, force=not self._usage[slot].size):
                    return self._no_room_for(slot)
        return self._placement()

    def even_out(self) -> Placement:
        """Gives each shard below its share the highest light slots of those above, and heavy ones only after them."""
        donors = [name for name, need in self._needs.items() if need < 0]
        receivers = [name for name, need in self._needs.items() if need > 0]
        for source in donors:
            light, heavy = self._by_weight(slot for slot in self._slots[source] if not self._usage[slot].obstacle)
            offered = [*reversed(heavy), *light]
            for target in receivers:
                while offered and self._needs[source] < 0 < self._needs[target] and self._give(offered[-1], target):
                    offered.pop()
                    self._needs[source] += 1
        if self._given:
            return self._placement()
        obstacle = self._obstacle(slot for source in donors for slot in self._slots[source])
        if obstacle and all(self._usage[slot].obstacle for source in donors for slot in self._slots[source]):
            return Placement(refusal=obstacle)
        return self._no_room(f"{self._pods[receivers[0]]} has no room for more slots")

    def _give(self, slot: int, target: str, force: bool = False) -> bool:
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
        """The light slots in their order, and the heavy ones from the smallest up."""
        sizes = {slot: self._usage[slot].size for slot in slots}
        heavy = sorted((slot for slot, size in sizes.items() if size > self._heavy), key=sizes.__getitem__)
        return [slot for slot, size in sizes.items() if size <= self._heavy], heavy

    def _roomiest(self) -> str:
        return max(self._room, key=lambda name: self._room[name] - self._buffer[name])

    def _obstacle(self, slots: Iterable[int]) -> Refusal | None:
        obstacles = (self._usage[slot].obstacle for slot in slots)
        return next((Refusal("KeyCannotMove", obstacle) for obstacle in obstacles if obstacle), None)

    def _no_room_for(self, slot: int) -> Placement:
        usage, target = self._usage[slot], self._roomiest()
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
    """Each master's slots, and how many each that stays should have. A slot that two claim counts once."""
    masters = sorted(masters, key=lambda master: master["shard"])
    held, seen = {}, 0
    for master in masters:
        held[master["id"]] = to_bits(master["slots"]) & ~seen
        seen |= held[master["id"]]
    return held, _shares([master["id"] for master in masters if not master["leaving"]], held)


def _shares(staying: list[str], held: dict[str, int]) -> dict[str, int]:
    """The odd slots stay with shards that have them. Otherwise they go where a new cluster has them."""
    if not staying:
        raise ValueError("masters: no shard stays, so the slots have nowhere to go. Set leaving to false on one")
    base, odd = divmod(SLOT_COUNT, len(staying))

    def claim(index: int) -> tuple[bool, int]:
        first, last = even_share(index, len(staying))
        return held[staying[index]].bit_count() > base, last - first

    larger = sorted(range(len(staying)), key=claim, reverse=True)[:odd]
    return {name: base + (index in larger) for index, name in enumerate(staying)}


def _lowest(bits: int, count: int) -> int:
    taken = []
    for first, last in to_ranges(bits):
        if count > 0:
            taken.append([first, min(last, first + count - 1)])
        count -= last - first + 1
    return to_bits(taken)
