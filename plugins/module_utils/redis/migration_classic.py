"""Classic migration: open a batch of slots on both ends, MIGRATE their keys, and hand the slots over."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile

from . import migration_reversal as reversal
from .client import NodeError, concurrently, wait_until
from .migration import GOSSIP_SECONDS, Blocked, Master, Masters, Refused, bits_of, each_slot
from .migration_checks import Checks, no_room
from .slot_plan import LAST_RESERVE, MIB
from .topology import myself

# Commands on several keys may be put off while their slot is open, so a batch is a fraction of a second's work.
BATCH_SLOTS = 256
BATCH_REPLICATED_SLOTS = 128  # where each SETSLOT waits for the replicas and their disks
BATCH_KEYS = 5000
BATCH_BYTES = 32 * MIB

# The source serves nobody during a pipeline of MIGRATEs, and if the target vanishes it waits out every one of them.
# Depth times time-out stays below the role's cluster-node-timeout, so that the source is not failed over as well.
PIPELINE_DEPTH = 4
MIGRATE_SECONDS = 1
PARCEL_KEYS = 500
PARCEL_BYTES = 2 * MIB
SLOWEST_BYTES_A_SECOND = 5 * MIB

# Clients write to the target during a batch, so its memory is read again after this much time or data.
WATCH_SECONDS = 0.02
WATCH_BYTES = 128 * 1024

# The size of a message on the cluster bus, which also has news of a tenth of the nodes.
MESSAGE_BYTES, GOSSIP_BYTES_A_NODE = 3072, 16


@dataclass
class Parcel:
    """The keys of one MIGRATE."""

    database: int
    slot: int
    keys: list[bytes] = field(default_factory=list)
    size: int = 0


class Classic:
    name = "classic"

    def __init__(self, masters: Masters) -> None:
        self._masters = masters
        self.checks = Checks(masters, atomic=False)

    def move_batch(self, source: Master, target: Master, bits: int) -> int:
        """Moves the first few of the slots, and returns those. Raises Blocked if they stay with the source."""
        most = BATCH_REPLICATED_SLOTS if source.awaits_replicas or target.awaits_replicas else BATCH_SLOTS
        slots = _within(source.count_keys(each_slot(bits)[:most]), BATCH_KEYS)
        slots = list(self.checks.batch(source, target, slots, BATCH_BYTES))
        try:
            self.transfer(source, target, slots, _pack(source, slots))
        except NodeError as error:
            if is_final(error):
                with suppress(NodeError):  # The repair tries again, and the first error is the one to report.
                    self.take_back(source, target, slots)
            raise
        return bits_of(slots)

    def take_back(self, source: Master, target: Master, slots: Sequence[int]) -> None:
        """Ends a transfer with all keys on the source, which owns the slots. Raises Blocked if they no longer fit."""
        self._masters.look()
        arrived = target.count_hidden_keys(slots)
        if filled := [slot for slot in slots if arrived[slot]]:
            self._open(source, target, filled)
            self.checks.require(source, dict(self.checks.usage(target, filled)), reserve=0)
        if untouched := [slot for slot in slots if not arrived[slot]]:
            # Closed first, so that no client writes there after the count.
            target.set_slots(untouched, "STABLE")
            target.look()
            arrived |= target.count_hidden_keys(untouched)
            source.set_slots([slot for slot in untouched if not arrived[slot]], "STABLE")
        if filled := [slot for slot in slots if arrived[slot]]:
            self._open(source, target, filled)
            for start in range(0, len(filled), reversal.SWAP_SLOTS):
                self._swap(source, target, filled[start : start + reversal.SWAP_SLOTS])
            self.transfer(target, source, filled, reserve=0)
        self._masters.await_owner(source, bits_of(slots))

    def _swap(self, source: Master, target: Master, slots: list[int]) -> None:
        """Makes the target the owner of open slots, wherever their keys are."""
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
        known: Sequence[Parcel] = (),
        reserve: float = LAST_RESERVE,
    ) -> None:
        """Works from any point at which an earlier transfer stopped, as long as the source owns the slots.

        Raises Blocked, with the slots open, rather than use the target's `reserve`.
        """
        self._open(source, target, slots)
        self._send(source, target, known, reserve)
        # The source creates no key in an open slot, so this ends.
        while parcels := _pack(source, slots):
            self._send(source, target, parcels, reserve)
        # After a failover, an empty answer from the old master would prove nothing.
        source.look()
        if any(source.migrating.get(slot) != target.id for slot in slots):
            raise NodeError(f"{source.pod}: it stopped migrating to {target.pod}, as after a failover")
        self.hand_over(target, slots)

    def hand_over(self, owner: Master, slots: Sequence[int]) -> None:
        """The owner goes first: were it told last, an interruption would leave the slots without one."""
        _take_slots(owner, slots)

        def tell(master: Master) -> None:
            try:
                master.set_slots(slots, "NODE", owner.id)
            except NodeError:
                master.look()
                if master.is_master:  # One that lost its last slot may have followed it, as a replica.
                    raise

        concurrently(tell, [master for master in self._masters.all if master.is_master and master is not owner])

    def _send(self, source: Master, target: Master, parcels: Sequence[Parcel], reserve: float) -> None:
        allowed, until = 0, 0.0
        for group in _groups(parcels):
            size = sum(parcel.size for parcel in group)
            if size > allowed or time.monotonic() > until:
                room = target.memory().room(reserve)
                if size > room and size > (room := target.settled_memory().room(reserve)):
                    raise no_room(target, f"filled up while slot {group[0].slot} was moving there")
                allowed, until = min(room, WATCH_BYTES), time.monotonic() + WATCH_SECONDS
            allowed -= size
            try:
                self._migrate(source, target, group, MIGRATE_SECONDS)
            except Refused as error:
                if "IOERR" not in str(error):
                    raise
                # A target that answers was only busy, and has by now read what the first attempt sent.
                target.call("PING")
                for parcel in group:
                    self._migrate(source, target, [parcel], MIGRATE_SECONDS * PIPELINE_DEPTH)

    def _migrate(self, source: Master, target: Master, group: list[Parcel], seconds: float) -> None:
        seconds += max(parcel.size for parcel in group) // SLOWEST_BYTES_A_SECOND
        database = group[0].database
        address = (target.node["ip"], self._masters.port)
        # REPLACE, because a key that is on both ends has been served by the source.
        options = (database, int(seconds * 1000), "REPLACE", "AUTH2", *self._masters.login)
        commands = [("MIGRATE", *address, "", *options, "KEYS", *parcel.keys) for parcel in group]
        source.run(commands, database, slow_seconds=seconds * len(group))


def is_final(error: NodeError) -> bool:
    """Whether a transfer that failed so should be taken back. If the ends cannot reach each other, that fails too."""
    return isinstance(error, Blocked) or (isinstance(error, Refused) and "IOERR" not in str(error))


def _take_slots(owner: Master, slots: Sequence[int]) -> None:
    """The new owner queues a message to every node for each slot. Those count toward maxmemory, so they must fit."""
    nodes = len(owner.view)
    slot_bytes = nodes * (MESSAGE_BYTES + nodes * GOSSIP_BYTES_A_NODE)
    while slots:
        if owner.memory().room(0) < 2 * slot_bytes * len(slots):
            wait_until(lambda: int(owner.info("memory")["mem_cluster_links"]) < 4 * slot_bytes, 1)
        count = max(owner.memory().room(0) // (2 * slot_bytes), 1)
        owner.set_slots(slots[:count], "NODE", owner.id)
        slots = slots[count:]


def _await_epoch(source: Master, target: Master) -> None:
    """The target outbids the epochs that it knows. Against a higher one it would lose the slots, and their keys."""

    def known() -> bool:
        source.look()
        target.look()
        epoch = myself(source.view)["epoch"]
        return any(entry["id"] == source.id and entry["epoch"] >= epoch for entry in target.view)

    if not wait_until(known, GOSSIP_SECONDS):
        raise NodeError(f"{target.pod}: it has no news of {source.pod}: check that they can reach each other")


def _within(amounts: dict[int, int], limit: int) -> list[int]:
    """The first slots whose amounts stay within the limit together, and at least one."""
    total = 0

    def fits(slot: int) -> bool:
        nonlocal total
        total += amounts[slot]
        return total <= limit

    return list(takewhile(fits, amounts)) or list(amounts)[:1]


def _pack(source: Master, slots: Sequence[int]) -> list[Parcel]:
    """Keys that the source has in these slots; of a crowded slot, only some. A big key is a parcel of its own."""
    parcels: list[Parcel] = []
    for database in source.databases():
        listed = source.run([("CLUSTER", "GETKEYSINSLOT", slot, BATCH_KEYS) for slot in slots], database)
        keys = [(slot, key) for slot, names in zip(slots, listed, strict=True) for key in names]
        sizes = list(source.replies([(b"MEMORY", b"USAGE", key) for _, key in keys], database))
        parcel = None
        for (slot, key), reply in zip(keys, sizes, strict=True):
            size = reply if isinstance(reply, int) else 0  # The key has gone since.
            if (
                not parcel
                or parcel.slot != slot
                or len(parcel.keys) == PARCEL_KEYS
                or parcel.size + size > PARCEL_BYTES
            ):
                parcels.append(parcel := Parcel(database, slot))
            parcel.keys.append(key)
            parcel.size += size
    return parcels


def _groups(parcels: Sequence[Parcel]) -> Iterator[list[Parcel]]:
    """The parcels of each pipeline. It has few bytes, as the target's memory is not watched while it is sent."""
    group: list[Parcel] = []
    for parcel in parcels:
        if group and (
            len(group) == PIPELINE_DEPTH
            or parcel.database != group[0].database
            or parcel.size + sum(each.size for each in group) > PARCEL_BYTES
        ):
            yield group
            group = []
        group.append(parcel)
    if group:
        yield group
