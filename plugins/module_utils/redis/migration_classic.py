"""Classic migration: open a batch of slots on both ends, MIGRATE their keys, and hand the slots over."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile

from ..waiting import concurrently, wait_until
from . import migration_reversal as reversal
from .client import NodeError
from .migration import GOSSIP_SECONDS, CommandError, Master, Masters, MoveBlocked, bits_of, each_slot
from .migration_checks import MoveChecks, no_room
from .slot_plan import LAST_RESERVE, MIB
from .topology import myself

# Multi-key commands may get TRYAGAIN while their slot is open, so a batch takes only a fraction of a second.
BATCH_SLOTS = 256
BATCH_REPLICATED_SLOTS = 128  # where each SETSLOT waits for the replicas and their disks
BATCH_KEYS = 5000
BATCH_BYTES = 32 * MIB

# The source serves no client during a pipeline of MIGRATEs, and if the target disappears, each one waits for its
# timeout. Depth times timeout is below the role's cluster-node-timeout, so that the source is not failed over too.
PIPELINE_DEPTH = 4
MIGRATE_SECONDS = 1
MIGRATE_KEYS = 500
MIGRATE_BYTES = 2 * MIB
SLOWEST_BYTES_PER_SECOND = 5 * MIB

# Clients write to the target during a batch, so its memory is read again after this much time or data.
WATCH_SECONDS = 0.02
WATCH_BYTES = 128 * 1024

# To estimate the size of a cluster bus message, which includes gossip about a tenth of the nodes.
MESSAGE_BYTES, GOSSIP_BYTES_PER_NODE = 3072, 16


@dataclass
class KeyBatch:
    """The keys of one MIGRATE command."""

    database: int
    slot: int
    keys: list[bytes] = field(default_factory=list)
    size: int = 0


class ClassicMigration:
    """Moves slots with SETSLOT and MIGRATE."""

    name = "classic"

    def __init__(self, masters: Masters) -> None:
        self._masters = masters
        self.checks = MoveChecks(masters, atomic=False)

    def move_batch(self, source: Master, target: Master, bits: int) -> int:
        """Move one batch from the start of `bits`, and return its slots. Raise MoveBlocked if they cannot move."""
        most = BATCH_REPLICATED_SLOTS if source.awaits_replicas or target.awaits_replicas else BATCH_SLOTS
        slots = _within(source.count_keys(each_slot(bits)[:most]), BATCH_KEYS)
        slots = list(self.checks.batch(source, target, slots, BATCH_BYTES))
        try:
            self.transfer(source, target, slots, _key_batches(source, slots))
        except NodeError as error:
            if needs_rollback(error):
                with suppress(NodeError):  # The repair tries again, and the first error is the one to report.
                    self.roll_back(source, target, slots)
            raise
        return bits_of(slots)

    def roll_back(self, source: Master, target: Master, slots: Sequence[int]) -> None:
        """Undo a transfer, so that the source has all keys and owns the slots. Raise MoveBlocked if they do not fit."""
        self._masters.refresh()
        arrived = target.count_hidden_keys(slots)
        if filled := [slot for slot in slots if arrived[slot]]:
            self._open(source, target, filled)
            self.checks.require(source, dict(self.checks.usage(target, filled)), reserve=0)
        if untouched := [slot for slot in slots if not arrived[slot]]:
            # Close the slots before counting again, so that no client can write there after the count.
            target.set_slots(untouched, "STABLE")
            target.refresh()
            arrived |= target.count_hidden_keys(untouched)
            source.set_slots([slot for slot in untouched if not arrived[slot]], "STABLE")
        if filled := [slot for slot in slots if arrived[slot]]:
            self._open(source, target, filled)
            for start in range(0, len(filled), reversal.SWAP_SLOTS):
                self._swap(source, target, filled[start : start + reversal.SWAP_SLOTS])
            self.transfer(target, source, filled, reserve=0)
        self._masters.await_owner(source, bits_of(slots))

    def _swap(self, source: Master, target: Master, slots: list[int]) -> None:
        """Make the target the owner of these open slots, whichever end has their keys."""
        left = source.count_keys(slots)
        if emptied := [slot for slot in slots if not left[slot]]:
            self.hand_over(target, emptied)
        if split := [slot for slot in slots if left[slot]]:
            reversal.drop_stale_copies(source, target, split)
            target.set_slots(split, "STABLE")
            reversal.release(source, target, split)
            reversal.claim(self._masters, target, source, split)
            self._open(target, source, split)

    def _open(self, source: Master, target: Master, slots: Sequence[int]) -> None:
        _await_epoch(source, target)
        target.set_slots([slot for slot in slots if slot in target.migrating], "STABLE")  # left by a swap
        target.set_slots(slots, "IMPORTING", source.id)
        source.set_slots(slots, "MIGRATING", target.id)

    def transfer(
        self,
        source: Master,
        target: Master,
        slots: Sequence[int],
        known: Sequence[KeyBatch] = (),
        reserve: float = LAST_RESERVE,
    ) -> None:
        """Move the slots' keys and hand the slots over. This can resume any transfer while the source owns the slots.

        Raise MoveBlocked, and leave the slots open, if the keys would use the target's `reserve` of memory.
        """
        self._open(source, target, slots)
        self._send(source, target, known, reserve)
        # This loop ends, because the source creates no new key in an open slot.
        while batches := _key_batches(source, slots):
            self._send(source, target, batches, reserve)
        # Check that the source is still migrating: after a failover, its empty list of keys would prove nothing.
        source.refresh()
        if any(source.migrating.get(slot) != target.id for slot in slots):
            raise NodeError(f"{source.pod}: it is no longer migrating to {target.pod}, probably because of a failover")
        self.hand_over(target, slots)

    def hand_over(self, owner: Master, slots: Sequence[int]) -> None:
        """Tell all masters the new owner. It is told first, or an interruption would leave the slots without one."""
        _take_slots(owner, slots)

        def notify(master: Master) -> None:
            try:
                master.set_slots(slots, "NODE", owner.id)
            except NodeError:
                master.refresh()
                if master.is_master:  # A master that lost its last slot may have become a replica.
                    raise

        concurrently(notify, [master for master in self._masters.all if master.is_master and master is not owner])

    def _send(self, source: Master, target: Master, batches: Sequence[KeyBatch], reserve: float) -> None:
        allowed, until = 0, 0.0
        for group in _groups(batches):
            size = sum(batch.size for batch in group)
            if size > allowed or time.monotonic() > until:
                room = target.memory().room(reserve)
                if size > room and size > (room := target.settled_memory().room(reserve)):
                    raise no_room(target, f"filled up while slot {group[0].slot} was moving there")
                allowed, until = min(room, WATCH_BYTES), time.monotonic() + WATCH_SECONDS
            allowed -= size
            try:
                self._migrate(source, target, group, MIGRATE_SECONDS)
            except CommandError as error:
                if "IOERR" not in str(error):
                    raise
                # If the target answers, it was only busy, and has now read what the first attempt sent.
                target.call("PING")
                for batch in group:
                    self._migrate(source, target, [batch], MIGRATE_SECONDS * PIPELINE_DEPTH)

    def _migrate(self, source: Master, target: Master, group: list[KeyBatch], seconds: float) -> None:
        seconds += max(batch.size for batch in group) // SLOWEST_BYTES_PER_SECOND
        database = group[0].database
        address = (target.node["ip"], self._masters.port)
        # Use REPLACE: if a key is on both ends, clients have been using the source's copy.
        options = (database, int(seconds * 1000), "REPLACE", "AUTH2", *self._masters.login)
        commands = [("MIGRATE", *address, "", *options, "KEYS", *batch.keys) for batch in group]
        source.run(commands, database, slow_seconds=seconds * len(group))


def needs_rollback(error: NodeError) -> bool:
    """Return whether to roll back after this error. Not after IOERR: a rollback needs the same connection."""
    return isinstance(error, MoveBlocked) or (isinstance(error, CommandError) and "IOERR" not in str(error))


def _take_slots(owner: Master, slots: Sequence[int]) -> None:
    """Assign the slots on their new owner, in chunks that fit in its memory.

    For each slot it queues a bus message to every node, and those count toward maxmemory.
    """
    nodes = len(owner.view)
    slot_bytes = nodes * (MESSAGE_BYTES + nodes * GOSSIP_BYTES_PER_NODE)
    while slots:
        if owner.memory().room(0) < 2 * slot_bytes * len(slots):
            wait_until(lambda: int(owner.info("memory")["mem_cluster_links"]) < 4 * slot_bytes, 1)
        count = max(owner.memory().room(0) // (2 * slot_bytes), 1)
        owner.set_slots(slots[:count], "NODE", owner.id)
        slots = slots[count:]


def _await_epoch(source: Master, target: Master) -> None:
    """Wait until the target knows the source's config epoch.

    The target picks an epoch above those that it knows. If the source's were higher, the target would lose the slots
    and their keys.
    """

    def known() -> bool:
        source.refresh()
        target.refresh()
        epoch = myself(source.view)["epoch"]
        return any(entry["id"] == source.id and entry["epoch"] >= epoch for entry in target.view)

    if not wait_until(known, GOSSIP_SECONDS):
        raise NodeError(f"{target.pod}: it gets no gossip from {source.pod}. Check that they can reach each other")


def _within(amounts: dict[int, int], limit: int) -> list[int]:
    """Return the first slots whose amounts add up to at most `limit`, and always at least one."""
    total = 0

    def fits(slot: int) -> bool:
        nonlocal total
        total += amounts[slot]
        return total <= limit

    return list(takewhile(fits, amounts)) or list(amounts)[:1]


def _key_batches(source: Master, slots: Sequence[int]) -> list[KeyBatch]:
    """Group the source's keys in these slots into batches, up to BATCH_KEYS for each slot. A big key goes alone."""
    batches: list[KeyBatch] = []
    for database in source.databases():
        listed = source.run([("CLUSTER", "GETKEYSINSLOT", slot, BATCH_KEYS) for slot in slots], database)
        keys = [(slot, key) for slot, names in zip(slots, listed, strict=True) for key in names]
        sizes = list(source.replies([(b"MEMORY", b"USAGE", key) for _, key in keys], database))
        batch = None
        for (slot, key), reply in zip(keys, sizes, strict=True):
            size = reply if isinstance(reply, int) else 0  # The key has been deleted since it was listed.
            if not batch or batch.slot != slot or len(batch.keys) == MIGRATE_KEYS or batch.size + size > MIGRATE_BYTES:
                batches.append(batch := KeyBatch(database, slot))
            batch.keys.append(key)
            batch.size += size
    return batches


def _groups(batches: Sequence[KeyBatch]) -> Iterator[list[KeyBatch]]:
    """Group key batches into pipelines. Each is small, because the target's memory is not checked while it is sent."""
    group: list[KeyBatch] = []
    for batch in batches:
        if group and (
            len(group) == PIPELINE_DEPTH
            or batch.database != group[0].database
            or batch.size + sum(each.size for each in group) > MIGRATE_BYTES
        ):
            yield group
            group = []
        group.append(batch)
    if group:
        yield group
