"""What to do about each slot that an interrupted classic migration left open, or without an owner."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from .redis_client import NodeError, concurrently
from .redis_migration import Command, Master, Masters, Refused, bits_of, each_slot, fields
from .redis_migration_classic import BATCH_SLOTS, Classic
from .redis_topology import ALL_SLOTS, slots_of


@dataclass(frozen=True)
class Remedy:
    owner: Master  # in the end
    source: Master | None = None  # the present owner, if keys must move


def diagnose(masters: Masters, gone: list[str]) -> dict[Remedy, list[int]]:
    """Changes nothing. Raises NodeError where any remedy could lose keys."""
    marked = bits_of(slot for master in masters.all for slot in (*master.importing, *master.migrating))
    # Others go on naming an owner that has dropped a slot, so of our masters only their own word counts.
    claims = (
        entry
        for master in masters.all
        for entry in master.view
        if entry["id"] == master.id or entry["id"] not in masters.by_id
    )
    unowned = ALL_SLOTS & ~slots_of(claims)
    slots = each_slot(marked | unowned)
    active = [master for master in masters.all if master.is_master]
    counts = concurrently(lambda master: _count_keys(master, slots), active) if slots else []
    successors = _successors(masters) if marked else {}
    remedies = defaultdict(list)
    for slot in slots:
        holders = [master for master, count in zip(active, counts, strict=True) if count[slot]]
        if owner := next((master for master in active if master.slots >> slot & 1), None):
            remedies[_with_owner(slot, owner, holders, successors, gone)].append(slot)
        elif holders or marked >> slot & 1:
            remedies[_without_owner(slot, active, holders)].append(slot)
    return remedies


def apply(masters: Masters, remedy: Remedy, slots: list[int]) -> None:
    classic = Classic(masters)
    owner = remedy.owner
    for start in range(0, len(slots), BATCH_SLOTS):
        batch = slots[start : start + BATCH_SLOTS]
        if remedy.source:
            classic.transfer(remedy.source, owner, batch)
        else:
            classic.hand_over(owner, batch)
    masters.look()
    settled = set(slots)
    for master in masters.all:
        if stale := [slot for slot in slots if master.open_slots >> slot & 1]:
            master.set_slots(stale, "STABLE")
            master.look()
            # A client that was redirected earlier may have written here since the keys were counted.
            if master is not owner and (late := [slot for slot, keys in _count_keys(master, stale).items() if keys]):
                classic.transfer(owner, master, late)
                settled -= set(late)
    masters.await_owner(owner, bits_of(settled))


def _count_keys(master: Master, slots: list[int]) -> dict[int, int]:
    """Hidden keys too. They show while their slot is importing, which in a transaction no client can notice."""
    counts = master.count_keys(slots)
    # STABLE would wipe a marker that is already there.
    hidden = each_slot(bits_of(slots) & ~master.slots & ~master.open_slots) if master.hides_keys else []
    for start in range(0, len(hidden), BATCH_SLOTS):
        batch = hidden[start : start + BATCH_SLOTS]
        commands: list[Command] = []
        for slot in batch:
            commands += [
                ("CLUSTER", "SETSLOT", slot, "IMPORTING", master.id),
                ("CLUSTER", "COUNTKEYSINSLOT", slot),
                ("CLUSTER", "SETSLOT", slot, "STABLE"),
            ]
        master.call("MULTI")
        *queued, replies = master.replies([*commands, ("EXEC",)])
        for reply in [*queued, *(replies if isinstance(replies, list) else [replies])]:
            if isinstance(reply, Exception):
                raise Refused(f"{master.pod}: the keys in slots that it does not own could not be counted: {reply}")
        counts.update(zip(batch, replies[1::3], strict=True))
    return counts


def _with_owner(
    slot: int, owner: Master, holders: list[Master], successors: dict[str, Master], gone: list[str]
) -> Remedy:
    others = [master for master in holders if master is not owner]
    peer = owner.migrating.get(slot)
    target = successors.get(peer) if peer else None
    if len({*others, *filter(None, [target])}) > 1 or any(slot in master.migrating for master in others):
        raise NodeError(
            f"Slot {slot} belongs to {owner.pod}, but has keys on {_pods(others)} that no migration accounts for. "
            "Decide which copies count, and delete or migrate the others"
        )
    target = target or next(iter(others), None)
    if peer and not target and peer not in gone:
        raise NodeError(
            f"{owner.pod}: slot {slot} was moving to node {peer}, whose shard has no master among the nodes. "
            "It may hold some of the keys: bring that shard back"
        )
    return Remedy(target, owner) if target and target is not owner else Remedy(owner)


def _without_owner(slot: int, masters: list[Master], holders: list[Master]) -> Remedy:
    known = {master.id for master in masters}
    for entry in (entry for master in masters for entry in master.view if entry["id"] not in known):
        if any(first <= slot <= last for first, last in entry["slots"]):
            raise NodeError(f"Slot {slot} is open, and its owner {entry['id']} is not among the nodes: bring it back")
    if former := next((master for master in masters if slot in master.migrating and master.hides_keys), None):
        raise NodeError(
            f"Slot {slot} has no owner, and {former.pod}, which was migrating it, may still have keys in it. "
            f"Run CLUSTER ADDSLOTS {slot} there"
        )
    if len(holders) > 1:
        raise NodeError(f"Slot {slot} has no owner, and keys on {_pods(holders)}. Decide which copies count")
    # A source that was told first has given the slot away, which it does only when it has no keys there.
    heirs = holders or [
        master for master in masters if slot in master.importing and any(o.sees(master) >> slot & 1 for o in masters)
    ]
    if len(heirs) != 1:
        raise NodeError(f"Slot {slot} has no owner and no master has keys in it. Assigning it empty accepts their loss")
    return Remedy(heirs[0])


def _successors(masters: Masters) -> dict[str, Master]:
    """The present master of each node's shard. A marker still names the node that was master when it was set."""
    active = {master.id: master for master in masters.all if master.is_master}
    found: dict[str, Master] = {}
    for master in active.values():
        for shard in map(fields, master.call("CLUSTER", "SHARDS")):
            ids = [fields(node)["id"] for node in shard["nodes"]]
            if master.id in ids:
                found |= dict.fromkeys(ids, master)
    return found | active


def _pods(masters: list[Master]) -> str:
    return " and ".join(master.pod for master in masters)
