"""Checks before keys move: they must fit in the target's memory, and each must be safe to copy."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from ..waiting import concurrently
from .migration import Master, Masters, MoveBlocked
from .migration_sizes import ALL_ELEMENTS, Key, SlotSizer
from .slot_plan import BATCH_RESERVE, MIB, MORE_MEMORY, Refusal, Usage, mebibytes

# Copy speeds, to estimate how long a key blocks a server. They are about half of the measured speeds.
BYTES_PER_SECOND = 100 * MIB
OPAQUE_BYTES_PER_SECOND = 25 * MIB  # for streams and module types, where only the size is known
ELEMENTS_PER_SECOND = 700_000
SLOWEST_BYTES_PER_SECOND = 10 * MIB  # the resulting speed for the smallest elements

STREAMED_LENGTH = 512  # Atomic migration sends a longer collection element by element, without blocking.
COLLECTIONS = ("hash", "set", "zset", "list", "stream")

# A batch may use at most this fraction of the target's free memory, because the measured sizes leave some things out,
# such as search indexes.
BATCH_SHARE = 1 / 3


class MoveChecks:
    """Measures slots, and decides whether they can move, using the strictest limits of any master."""

    def __init__(self, masters: Masters, atomic: bool) -> None:
        self._atomic = atomic
        names = ("cluster-node-timeout", "proto-max-bulk-len", "client-query-buffer-limit")
        settings = concurrently(lambda master: [master.setting(name) for name in names], masters.all)
        timeout, *lengths = map(min, zip(*settings, strict=True))
        self._timeout = timeout / 1000
        self._longest_value = min(lengths)
        self._safe_key_size = min(self._timeout / 2 * SLOWEST_BYTES_PER_SECOND, self._longest_value)

    def usage(
        self, master: Master, slots: Sequence[int], max_keys: int | None = None, elements: int = ALL_ELEMENTS
    ) -> Iterator[tuple[int, Usage]]:
        """Yield the usage of each slot, in order. With `max_keys`, measure only that many keys of each."""
        sizer = SlotSizer(master, find_rules="timeseries" in master.modules, elements=elements)
        for slot, contents in sizer.measure(slots, max_keys):
            whole = [key for key in contents.notable if not self._is_streamed(key)]
            blockers = (
                f"Key {_quoted(key.name)} on {master.pod} {why}"
                for key in whole
                if (why := self._why_key_cannot_move(key))
            )
            yield slot, Usage(contents.size, max((key.size for key in whole), default=0), next(blockers, None))

    def batch(self, source: Master, target: Master, slots: Sequence[int], max_bytes: int) -> dict[int, Usage]:
        """Return as many of the first slots as can move now. Raise MoveBlocked if not even the first one can."""
        room = target.memory().room(BATCH_RESERVE)
        whole = source.memory().used
        if whole <= min(room * BATCH_SHARE, max_bytes, self._safe_key_size) and "timeseries" not in source.modules:
            # The source's whole dataset would be safe to move even as a single key, so skip measuring.
            return dict.fromkeys(slots, Usage(whole // len(slots)))
        batch: dict[int, Usage] = {}
        size = 0
        for slot, usage in self.usage(source, slots):
            size += usage.size
            if not batch:
                self.require(target, {slot: usage}, BATCH_RESERVE)
            elif usage.blocker or (usage.size and (size > max_bytes or size + usage.buffer > room * BATCH_SHARE)):
                break
            batch[slot] = usage
        return batch

    def require(self, target: Master, slots: dict[int, Usage], reserve: float) -> None:
        """Raise MoveBlocked unless all of these slots can move to the target."""
        for usage in slots.values():
            if usage.blocker:
                raise MoveBlocked(Refusal("KeyCannotMove", usage.blocker))
        needed = sum(usage.size for usage in slots.values()) + max(usage.buffer for usage in slots.values())
        if needed and needed > target.memory().room(reserve):
            room = target.settled_memory().room(reserve)
            if needed > room:
                raise no_room(
                    target, f"has room for {mebibytes(room)}, and slot {min(slots)} needs {mebibytes(needed)}"
                )

    def _is_streamed(self, key: Key) -> bool:
        return self._atomic and key.type in COLLECTIONS and key.length > STREAMED_LENGTH

    def _why_key_cannot_move(self, key: Key) -> str | None:
        """Return why a key that is copied in one piece cannot move and what to do about it, or None if it can move."""
        upgrade = "" if self._atomic else "upgrade to Redis 8.4 or Valkey 9; "
        if key.has_rules:  # Both kinds of migration copy a time series as DUMP does.
            return (
                "is a time series with compaction rules, which a move would drop. Remove them with TS.DELETERULE, and "
                "create them again afterwards."
            )
        what = f"is a {key.type} of {mebibytes(key.size)}"
        if not self._atomic and key.size > self._longest_value:
            return (
                f"{what}, more than proto-max-bulk-len or client-query-buffer-limit lets a server receive. Do one of "
                f"these: raise both settings in spec.config; {upgrade}split the key; or delete the key."
            )
        seconds = self._blocking_seconds(key)
        if seconds > self._timeout / 2:
            return (
                f"{what}. Copying it would block a master for about {seconds:.1f} s, which risks a failover. Do one "
                f"of these: {upgrade}split the key; accept that pause, and set cluster-node-timeout in spec.config to "
                f"{math.ceil(2 * seconds) * 1000} or more; or delete the key."
            )
        return None

    def _blocking_seconds(self, key: Key) -> float:
        if key.type == "string" and self._atomic:
            return key.size / BYTES_PER_SECOND / 2  # The source's fork does half of the work.
        if key.type in ("string", "list"):
            return key.size / BYTES_PER_SECOND
        if key.type in ("hash", "set", "zset"):
            return key.size / BYTES_PER_SECOND + key.length / ELEMENTS_PER_SECOND
        return key.size / OPAQUE_BYTES_PER_SECOND


def no_room(target: Master, fact: str) -> MoveBlocked:
    return MoveBlocked(
        Refusal("InsufficientMemory", f"{target.pod} {fact}. To make room, {MORE_MEMORY} or delete data.")
    )


def _quoted(name: bytes) -> str:
    """Quote a key's name for a message. It may be long or binary."""
    return repr(name[:200])[1:] + ("..." if len(name) > 200 else "")
