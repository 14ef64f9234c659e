"""What is checked before keys move: that they fit in the target's memory, and that each can be copied safely."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from .client import concurrently
from .migration import Blocked, Master, Masters
from .migration_sizes import ALL_ELEMENTS, Key, Scale
from .slot_plan import BATCH_RESERVE, MIB, MORE_MEMORY, Refusal, Usage, mebibytes

# How long a key blocks a server while it is copied in one piece. These are about half the speeds that were measured.
BYTES_A_SECOND = 100 * MIB
OPAQUE_BYTES_A_SECOND = 25 * MIB  # for streams and the types of modules, of which only the size is known
ELEMENTS_A_SECOND = 700_000
SLOWEST_BYTES_A_SECOND = 10 * MIB  # what that comes to for the smallest elements

STREAMED_LENGTH = 512  # Atomic migration sends a longer collection element by element, which blocks nobody.
COLLECTIONS = ("hash", "set", "zset", "list", "stream")

# A batch takes at most this share of the target's room, since the sizes leave some things out, such as search indexes.
BATCH_SHARE = 1 / 3


class Checks:
    def __init__(self, masters: Masters, atomic: bool) -> None:
        self._atomic = atomic
        names = ("cluster-node-timeout", "proto-max-bulk-len", "client-query-buffer-limit")
        settings = concurrently(lambda master: [master.setting(name) for name in names], masters.all)
        timeout, *lengths = map(min, zip(*settings, strict=True))
        self._timeout = timeout / 1000
        self._longest_value = min(lengths)
        self._harmless_size = min(self._timeout / 2 * SLOWEST_BYTES_A_SECOND, self._longest_value)

    def usage(
        self, master: Master, slots: Sequence[int], most_keys: int | None = None, elements: int = ALL_ELEMENTS
    ) -> Iterator[tuple[int, Usage]]:
        """The slots in their order. With `most_keys`, only that many keys of each are looked at."""
        scale = Scale(master, find_rules="timeseries" in master.modules, elements=elements)
        for slot, contents in scale.measure(slots, most_keys):
            whole = [key for key in contents.notable if not self._is_streamed(key)]
            obstacles = (f"Key {_quoted(key.name)} on {master.pod} {why}" for key in whole if (why := self._why(key)))
            yield slot, Usage(contents.size, max((key.size for key in whole), default=0), next(obstacles, None))

    def batch(self, source: Master, target: Master, slots: Sequence[int], most_bytes: int) -> dict[int, Usage]:
        """The first few of the slots, which can move now. Raises Blocked if not even the first can."""
        room = target.memory().room(BATCH_RESERVE)
        whole = source.memory().used
        if whole <= min(room * BATCH_SHARE, most_bytes, self._harmless_size) and "timeseries" not in source.modules:
            # All that the source holds would pass as one key, so there is no need to measure.
            return dict.fromkeys(slots, Usage(whole // len(slots)))
        batch: dict[int, Usage] = {}
        size = 0
        for slot, usage in self.usage(source, slots):
            size += usage.size
            if not batch:
                self.require(target, {slot: usage}, BATCH_RESERVE)
            elif usage.obstacle or (usage.size and (size > most_bytes or size + usage.buffer > room * BATCH_SHARE)):
                break
            batch[slot] = usage
        return batch

    def require(self, target: Master, slots: dict[int, Usage], reserve: float) -> None:
        """Raises Blocked unless all of these slots can move to the target."""
        for usage in slots.values():
            if usage.obstacle:
                raise Blocked(Refusal("KeyCannotMove", usage.obstacle))
        needed = sum(usage.size for usage in slots.values()) + max(usage.buffer for usage in slots.values())
        if needed and needed > target.memory().room(reserve):
            room = target.settled_memory().room(reserve)
            if needed > room:
                raise no_room(
                    target, f"has room for {mebibytes(room)}, and slot {min(slots)} needs {mebibytes(needed)}"
                )

    def _is_streamed(self, key: Key) -> bool:
        return self._atomic and key.type in COLLECTIONS and key.length > STREAMED_LENGTH

    def _why(self, key: Key) -> str | None:
        """Why a key that is copied in one piece cannot move, and what to do about it."""
        upgrade = "" if self._atomic else ", or upgrade to Redis 8.4 or Valkey 9"
        if key.has_rules:  # Both kinds of migration copy a time series as DUMP does.
            return (
                "is a time series with compaction rules, which a move would drop. Remove them with TS.DELETERULE, and "
                "create them again afterwards."
            )
        what = f"is a {key.type} of {mebibytes(key.size)}"
        if not self._atomic and key.size > self._longest_value:
            return (
                f"{what}, more than proto-max-bulk-len or client-query-buffer-limit lets a server receive. Raise "
                f"those in spec.config, split or delete the key{upgrade}."
            )
        seconds = self._blocking_seconds(key)
        if seconds > self._timeout / 2:
            return (
                f"{what}. Copying it would block a master for about {seconds:.1f} s, which risks a failover. Split or "
                f"delete the key{upgrade}. To accept that pause instead, set cluster-node-timeout in spec.config to "
                f"{math.ceil(2 * seconds) * 1000} or more."
            )
        return None

    def _blocking_seconds(self, key: Key) -> float:
        if key.type == "string" and self._atomic:
            return key.size / BYTES_A_SECOND / 2  # The source's fork does half of the work.
        if key.type in ("string", "list"):
            return key.size / BYTES_A_SECOND
        if key.type in ("hash", "set", "zset"):
            return key.size / BYTES_A_SECOND + key.length / ELEMENTS_A_SECOND
        return key.size / OPAQUE_BYTES_A_SECOND


def no_room(target: Master, fact: str) -> Blocked:
    return Blocked(Refusal("InsufficientMemory", f"{target.pod} {fact}. To make room, {MORE_MEMORY} or delete data."))


def _quoted(name: bytes) -> str:
    """A key's name may be long, and need not be text."""
    return repr(name[:200])[1:] + ("..." if len(name) > 200 else "")
