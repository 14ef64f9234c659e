"""Reverses the direction of a classic move while clients keep working, so that it can be rolled back.

A source refuses keys for a slot that it is migrating. Closing the slot there would hide the keys that have moved, and
let clients write second copies. So the two ends swap roles instead: the target becomes the owner and migrates to the
source. During the swap a client may be redirected a few times, but it never gets a wrong answer.
"""

from __future__ import annotations

from collections.abc import Sequence

from ..waiting import wait_until
from .client import NodeError
from .migration import GOSSIP_SECONDS, Command, Master, Masters, bits_of
from .migration_sizes import keys_in
from .topology import summarize_slots

SWAP_SLOTS = 16  # so that the commands for them reach a server in one read


def drop_stale_copies(source: Master, target: Master, slots: Sequence[int]) -> None:
    """Delete the target's copy of keys that a timed-out MIGRATE left on both ends. The source's copy is current."""
    for database in set(source.databases()) & set(target.databases()):
        for page in (page for slot in slots for page in keys_in(source, slot, database)):
            # Check the source again, because a client may have deleted a key there and then created it on the target.
            stale = _present(source, _present(target, page, database), database)
            target.run([command for key in stale for command in (("ASKING",), ("UNLINK", key))], database)


def release(source: Master, target: Master, slots: Sequence[int]) -> None:
    """Make the source give up slots in which it still has keys.

    If the target claimed them first, the source would delete those keys. The source keeps its MIGRATING markers, from
    which a repair recognises an interrupted swap.
    """
    commands: list[Command] = [("CLUSTER", "DELSLOTS", *slots)]
    _run_atomically(source, commands + [("CLUSTER", "SETSLOT", slot, "NODE", target.id) for slot in slots])


def claim(masters: Masters, target: Master, source: Master, slots: Sequence[int]) -> None:
    """Make the target own the released slots, and redirect clients to the source for keys that it does not have."""
    states = (("IMPORTING", source.id), ("NODE", target.id), ("MIGRATING", source.id))
    for start in range(0, len(slots), SWAP_SLOTS):
        batch = slots[start : start + SWAP_SLOTS]
        _run_atomically(target, [("CLUSTER", "SETSLOT", slot, *state) for slot in batch for state in states])

    # Wait until all masters know. Valkey takes a slot for itself if it imports the slot from a node whose last message
    # did not claim it.
    def is_known() -> bool:
        masters.refresh()
        return not any(bits_of(slots) & ~master.slots_in_view(target) for master in masters.all)

    if not wait_until(is_known, GOSSIP_SECONDS):
        raise NodeError(
            f"Timed out waiting for all masters to see {target.pod} own slots {summarize_slots(bits_of(slots))}"
        )


def _present(master: Master, keys: list[bytes], database: int) -> list[bytes]:
    replies = list(master.replies([command for key in keys for command in (("ASKING",), ("EXISTS", key))], database))
    return [key for key, reply in zip(keys, replies[1::2], strict=True) if reply == 1]


def _run_atomically(master: Master, commands: list[Command]) -> None:
    """Run the commands with no other client's command in between."""
    if master.is_valkey:
        # Valkey's SETSLOT serves other clients while it waits for the replicas, and crashes 9.1 inside a transaction.
        # With the replicas disconnected, a short pipeline runs without a break. They reconnect without a full sync.
        master.run([("CLIENT", "KILL", "TYPE", "replica"), *commands])
    elif master.version < (7, 4):  # These versions refuse every transaction while they are out of memory.
        master.run(commands)
    else:
        master.transaction(commands)
