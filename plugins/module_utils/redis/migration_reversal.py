"""Turns a classic move around while clients keep working, so that it can be taken back.

A source refuses keys for a slot that it is migrating. Closing the slot there would hide the keys that have moved, and
let clients write second copies. So the two ends swap roles instead: the target becomes the owner and migrates to the
source. During the swap a client may be redirected a few times, but it never gets a wrong answer.
"""

from __future__ import annotations

from collections.abc import Sequence

from .client import NodeError, wait_until
from .migration import GOSSIP_SECONDS, Command, Master, Masters, bits_of
from .migration_sizes import keys_in
from .topology import describe_slots

SWAP_SLOTS = 16  # so that the commands for them reach a server in one read


def drop_stale_copies(source: Master, target: Master, slots: Sequence[int]) -> None:
    """A MIGRATE that timed out leaves keys on both ends. The source has served them since, so the target's go."""
    for database in set(source.databases()) & set(target.databases()):
        for page in (page for slot in slots for page in keys_in(source, slot, database)):
            # Asked again, because a client may have deleted a key on the source and then created it on the target.
            stale = _present(source, _present(target, page, database), database)
            target.run([command for key in stale for command in (("ASKING",), ("UNLINK", key))], database)


def release(source: Master, target: Master, slots: Sequence[int]) -> None:
    """The source stops claiming slots in which it still has keys. Were the target to claim them first, those would go.

    It keeps its markers, by which a repair knows a swap that was cut short.
    """
    commands: list[Command] = [("CLUSTER", "DELSLOTS", *slots)]
    _at_once(source, commands + [("CLUSTER", "SETSLOT", slot, "NODE", target.id) for slot in slots])


def claim(masters: Masters, target: Master, source: Master, slots: Sequence[int]) -> None:
    """The target takes released slots, and sends clients to the source for each key that it does not have."""
    states = (("IMPORTING", source.id), ("NODE", target.id), ("MIGRATING", source.id))
    for start in range(0, len(slots), SWAP_SLOTS):
        batch = slots[start : start + SWAP_SLOTS]
        _at_once(target, [("CLUSTER", "SETSLOT", slot, *state) for slot in batch for state in states])

    # Valkey takes a slot for itself when it imports it from a node whose last message did not claim it.
    def is_known() -> bool:
        masters.look()
        return not any(bits_of(slots) & ~master.sees(target) for master in masters.all)

    if not wait_until(is_known, GOSSIP_SECONDS):
        raise NodeError(f"Slots {describe_slots(bits_of(slots))} are not yet known to be {target.pod}'s")


def _present(master: Master, keys: list[bytes], database: int) -> list[bytes]:
    replies = list(master.replies([command for key in keys for command in (("ASKING",), ("EXISTS", key))], database))
    return [key for key, reply in zip(keys, replies[1::2], strict=True) if reply == 1]


def _at_once(master: Master, commands: list[Command]) -> None:
    """Runs the commands with no client's in between."""
    if master.is_valkey:
        # Its SETSLOT waits for the replicas and serves clients meanwhile, and in a transaction that crashes 9.1. With
        # no replica connected, a short pipeline runs in one go. The replicas resume without a full copy.
        master.run([("CLIENT", "KILL", "TYPE", "replica"), *commands])
    elif master.version < (7, 4):  # These refuse every transaction while they are out of memory.
        master.run(commands)
    else:
        master.transaction(commands)
