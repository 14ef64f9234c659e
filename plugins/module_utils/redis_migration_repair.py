"""What to do about each slot that an interrupted classic migration left open, or without an owner."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from .redis_client import NodeError, concurrently
from .redis_migration import Master, Masters, bits_of, each_slot, fields
from .redis_migration_classic import BATCH_SLOTS, Classic, set_slots
from .redis_topology import ALL_SLOTS, slots_of


@dataclass(frozen=True)
class Remedy:
    owner: Master  # in the end
    source: Master | None = None  # the present owner, if keys must move


def diagnose(masters: Masters) -> dict[Remedy, list[int]]:
    """Changes nothing. Raises NodeError where any remedy could lose keys."""
    marked = bits_of(slot for master in masters.all for slot in (*master.importing, *master.migrating))
    unowned = ALL_SLOTS & ~slots_of(entry for master in masters.all for entry in master.view)
    slots = each_slot(marked | unowned)
    active = [master for master in masters.all if master.is_master]
    counts = concurrently(lambda master: master.count_keys(slots), active) if slots else []
    successors = _successors(masters) if marked else {}
    remedies = defaultdict(list)
    for slot in slots:
        holders = [master for master, count in zip(active, counts, strict=True) if count[slot]]
        if owner := next((master for master in active if master.slots >> slot & 1), None):
            remedies[_with_owner(slot, owner, holders, successors)].append(slot)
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
            master.run(set_slots(stale, "STABLE"))
            # A client that was redirected earlier may have written here since the keys were counted.
            if master is not owner and (late := [slot for slot, keys in master.count_keys(stale).items() if keys]):
                classic.transfer(owner, master, late)
                settled -= set(late)
    masters.await_owner(owner, bits_of(settled))


def _with_owner(slot: int, owner: Master, holders: list[Master], successors: dict[str, Master]) -> Remedy:
    others = [master for master in holders if master is not owner]
    peer = owner.migrating.get(slot)
    target = successors.get(peer) if peer else None
    if len({*others, *filter(None, [target])}) > 1 or any(slot in master.migrating for master in others):
        raise NodeError(
            f"Slot {slot} belongs to {owner.pod}, but has keys on {_pods(others)} that no migration accounts for. "
            "Decide which copies count, and delete or migrate the others"
        )
    target = target or next(iter(others), None)
    if peer and not target:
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
    found = {}
    for master in active.values():
        for shard in map(fields, master.call("CLUSTER", "SHARDS")):
            ids = [fields(node)["id"] for node in shard["nodes"]]
            if master.id in ids:
                found |= dict.fromkeys(ids, master)
    return found | active


def _pods(masters: list[Master]) -> str:
    return " and ".join(master.pod for master in masters)
