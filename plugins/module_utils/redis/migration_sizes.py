"""Measures the memory that slots use. A Lua script does it inside the server, a few milliseconds at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from redis.crc import key_slot

from .migration import Master
from .topology import SLOT_COUNT

LARGE_KEY = 256 * 1024  # A key of this size or more is reported individually.
LISTED_KEYS = 20_000  # GETKEYSINSLOT has no cursor and blocks the server, so a slot with more keys is scanned.
SLOTS_PER_CALL = 256

# How many elements of a collection MEMORY USAGE reads.
ALL_ELEMENTS, FEW_ELEMENTS = 100_000, 32

# What MEMORY USAGE leaves out: a key's place in the hash table, and its entry in the table of expiry times.
KEY_OVERHEAD, EXPIRY_OVERHEAD = 16, 40

# ARGV: elements to read, whether to look for compaction rules, LARGE_KEY.
# `budget` ends the script early, and each row says how many of its keys are left.
_MEASURE = """#!lua flags=no-writes,allow-cross-slot-keys
local lengths = {hash = 'HLEN', set = 'SCARD', zset = 'ZCARD', list = 'LLEN', stream = 'XLEN'}
local budget = 16 * 1024 * 1024
local function has_rules(key)
  local info = redis.call('TS.INFO', key)
  for i = 1, #info, 2 do
    if (info[i].ok or info[i]) == 'rules' then return #info[i + 1] > 0 end
  end
end
local function measure(keys, first)
  local seen, total, largest, notable = 0, 0, 0, {}
  for i = first, #keys do
    if budget <= 0 then break end
    local key = keys[i]
    local size = redis.pcall('MEMORY', 'USAGE', key, 'SAMPLES', ARGV[1])
    if type(size) ~= 'number' then size = 0 end
    local large = size >= tonumber(ARGV[3])
    if large or (size > 0 and ARGV[2] == '1') then
      local kind = redis.call('TYPE', key).ok
      local rules = ARGV[2] == '1' and kind == 'TSDB-TYPE' and has_rules(key)
      if large or rules then
        local length = lengths[kind] and redis.call(lengths[kind], key) or 0
        notable[#notable + 1] = {key, size, kind, length, rules and 1 or 0}
      end
    end
    seen, total, largest = seen + 1, total + size, math.max(largest, size)
    budget = budget - math.max(size, 2048)
  end
  return {math.max(#keys - first + 1 - seen, 0), seen, total, largest, notable}
end
"""
_MEASURE_KEYS = _MEASURE + "return measure(ARGV, 4)"
# Further ARGV: the most keys of one slot, how many of the first slot's keys to skip, and the slots.
_MEASURE_SLOTS = (
    _MEASURE
    + """local rows = {}
for i = 6, #ARGV do
  if budget <= 0 then break end
  rows[i - 5] = measure(redis.call('CLUSTER', 'GETKEYSINSLOT', ARGV[i], ARGV[4]), i == 6 and ARGV[5] + 1 or 1)
end
return rows"""
)


class Key(NamedTuple):
    """A key that is large, or a time series with compaction rules."""

    name: bytes
    size: int
    type: str
    length: int
    has_rules: bool


@dataclass
class Contents:
    """What was found in one slot."""

    size: int = 0
    notable: list[Key] = field(default_factory=list)


@dataclass
class _Tally:
    """The script's results for one slot in one database, added up."""

    seen: int = 0
    total: int = 0
    largest: int = 0
    notable: list[Key] = field(default_factory=list)

    def add(self, row: list[Any]) -> int:
        """Add one result, and return how many keys the script has not measured yet."""
        left, seen, total, largest, notable = row
        self.seen += seen
        self.total += total
        self.largest = max(self.largest, largest)
        self.notable += [
            Key(key, size, kind.decode(), length, bool(rules)) for key, size, kind, length, rules in notable
        ]
        return int(left)

    def estimate(self, count: int) -> int:
        """Estimate the size of `count` keys. Unmeasured keys count as the average, without the largest (an outlier)."""
        return self.total + max(count - self.seen, 0) * (self.total - self.largest) // max(self.seen - 1, 1)


class SlotSizer:
    """Measures slots that a master owns or imports."""

    def __init__(self, master: Master, find_rules: bool = False, elements: int = ALL_ELEMENTS) -> None:
        self._master = master
        self._options = (elements, int(find_rules), LARGE_KEY)

    def measure(self, slots: Sequence[int], max_keys: int | None = None) -> Iterator[tuple[int, Contents]]:
        """Yield the contents of each slot, in order and lazily. Slots with more than `max_keys` keys are estimated."""
        overheads = self._overheads()
        for start in range(0, len(slots), SLOTS_PER_CALL):
            part = slots[start : start + SLOTS_PER_CALL]
            databases = [self._in_database(part, *entry, max_keys) for entry in overheads.items()]
            for slot in part:
                found = [next(database) for database in databases]
                yield slot, Contents(sum(each.size for each in found), [key for each in found for key in each.notable])

    def _overheads(self) -> dict[int, int]:
        """Return the overhead per key in bytes, for each database that has keys."""
        overheads = {}
        for name, text in self._master.info("keyspace").items():
            counts = dict(item.split("=") for item in text.split(","))
            expiring = int(counts["expires"]) / max(int(counts["keys"]), 1)
            overheads[int(name[2:])] = KEY_OVERHEAD + round(EXPIRY_OVERHEAD * expiring)
        return overheads

    def _in_database(
        self, slots: Sequence[int], database: int, overhead: int, max_keys: int | None
    ) -> Iterator[Contents]:
        counts = self._master.run([("CLUSTER", "COUNTKEYSINSLOT", slot) for slot in slots], database)
        listed = [
            slot for slot, count in zip(slots, counts, strict=True) if count and (max_keys or count <= LISTED_KEYS)
        ]
        tallies = self._listed(listed, database, max_keys or LISTED_KEYS)
        for slot, count in zip(slots, counts, strict=True):
            tally = next(tallies) if slot in listed else self._scanned(slot, database) if count else _Tally()
            yield Contents(tally.estimate(count) + count * overhead, tally.notable)

    def _listed(self, slots: list[int], database: int, max_keys: int) -> Iterator[_Tally]:
        done, tally = 0, _Tally()
        while done < len(slots):
            for row in self._run(_MEASURE_SLOTS, database, max_keys, tally.seen, *slots[done:]):
                if not tally.add(row):
                    yield tally
                    done, tally = done + 1, _Tally()

    def _scanned(self, slot: int, database: int) -> _Tally:
        tally = _Tally()
        for page in keys_in(self._master, slot, database):
            left = len(page)
            while left:
                left = tally.add(self._run(_MEASURE_KEYS, database, *page[-left:]))
        return tally

    def _run(self, script: str, database: int, *arguments: bytes | int) -> Any:
        return self._master.run([("ASKING",), ("EVAL_RO", script, 0, *self._options, *arguments)], database)[1]


def keys_in(master: Master, slot: int, database: int) -> Iterator[list[bytes]]:
    """Yield the names of a slot's keys, page by page, without blocking the server. A name may appear twice."""
    (count,) = master.run([("CLUSTER", "COUNTKEYSINSLOT", slot)], database)
    if count <= LISTED_KEYS:
        yield master.run([("CLUSTER", "GETKEYSINSLOT", slot, LISTED_KEYS)], database)[0]
        return
    # From Redis 7.4 and Valkey 8 on, the low bits of a cursor are the slot, so the scan can start and end there.
    by_slot = master.version >= ((8, 0) if master.is_valkey else (7, 4))
    cursor = slot if by_slot else 0
    while True:
        reply, names = master.run([("SCAN", cursor, "COUNT", 1000)], database)[0]
        yield [name for name in names if key_slot(name) == slot]
        cursor = int(reply)
        if not cursor or (by_slot and cursor % SLOT_COUNT != slot):
            return
