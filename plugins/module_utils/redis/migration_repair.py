"""What to do about each slot that an interrupted classic migration left open, or without an owner."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from . import migration_reversal as reversal
from .client import NodeError, concurrently
from .migration import Blocked, Master, Masters, bits_of, each_slot, fields
from .migration_classic import BATCH_SLOTS, Classic, is_final
from .migration_definitions import copy_functions, require_indexes
from .slot_plan import BATCH_RESERVE
from .topology import ALL_SLOTS, slots_of


@dataclass(frozen=True)
class Remedy:
    owner: Master  # in the end, unless the move cannot end
    source: Master | None = None  # the present owner, if keys must move
    unclaimed: bool = False  # whether the source has yet to claim the slot, as a move was being turned around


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
    counts = concurrently(lambda master: master.count_hidden_keys(slots), active) if slots else []
    successors = _successors(masters) if marked else {}
    remedies = defaultdict(list)
    for slot in slots:
        holders = [master for master, count in zip(active, counts, strict=True) if count[slot]]
        if owner := next((master for master in active if master.slots >> slot & 1), None):
            remedies[_with_owner(slot, owner, holders, successors, gone)].append(slot)
        elif remedy := _half_swapped(slot, active, holders, successors):
            remedies[remedy].append(slot)
        elif holders or marked >> slot & 1:
            remedies[_without_owner(slot, active, holders)].append(slot)
    return remedies


def apply(masters: Masters, remedy: Remedy, slots: list[int]) -> int:
    """Closes the slots, and returns how many of them were taken back, as their move could not end."""
    classic = Classic(masters)
    owner, source = remedy.owner, remedy.source
    if source and remedy.unclaimed:
        reversal.claim(masters, source, owner, slots)
    if not source and not owner.slots:
        copy_functions([master for master in masters.all if master.slots], owner)
    taken_back: list[int] = []
    for start in range(0, len(slots), BATCH_SLOTS):
        batch = slots[start : start + BATCH_SLOTS]
        if source:
            taken_back += _finish_or_take_back(classic, source, owner, batch)
        else:
            classic.hand_over(owner, batch)
    masters.look()
    settled = set(slots) - set(taken_back)
    for master in masters.all:
        if stale := [slot for slot in sorted(settled) if master.open_slots >> slot & 1]:
            master.set_slots(stale, "STABLE")
            master.look()
            # A client that was redirected earlier may have written here since the keys were counted.
            if master is not owner and (
                late := [slot for slot, keys in master.count_hidden_keys(stale).items() if keys]
            ):
                taken_back += _finish_or_take_back(classic, owner, master, late)
                settled -= set(late)
    masters.await_owner(owner, bits_of(settled))
    return len(taken_back)


def _finish_or_take_back(classic: Classic, source: Master, target: Master, slots: list[int]) -> list[int]:
    """Returns the slots that were taken back. If neither end has room for all of them, each half is tried alone."""
    try:
        _finish(classic, source, target, slots, BATCH_RESERVE)
        return []
    except NodeError as error:
        if not is_final(error):
            raise
    try:
        classic.take_back(source, target, slots)
        return slots
    except Blocked:
        source.look()
        if bits_of(slots) & ~source.slots:  # It was turned around, and the next repair starts from there.
            raise
    if half := len(slots) // 2:
        return [
            slot
            for part in (slots[:half], slots[half:])
            for slot in _finish_or_take_back(classic, source, target, part)
        ]
    try:
        _finish(classic, source, target, slots, reserve=0)
    except Blocked as error:
        raise NodeError(
            f"Slot {slots[0]} has keys on {source.pod} and {target.pod}, and neither can take the other's. Clients "
            f"are served, but commands on several of its keys may get TRYAGAIN. {error}"
        ) from error
    return []


def _finish(classic: Classic, source: Master, target: Master, slots: list[int], reserve: float) -> None:
    require_indexes(source, target, atomic=False)
    classic.checks.require(target, dict(classic.checks.usage(source, slots)), reserve)
    copy_functions([source], target)
    classic.transfer(source, target, slots, reserve=reserve / 2)


def _half_swapped(
    slot: int, masters: list[Master], holders: list[Master], successors: dict[str, Master]
) -> Remedy | None:
    """A source has released the slot to turn its move around, and the target has not claimed it yet."""
    for source in masters:
        target = successors.get(source.migrating.get(slot, ""))
        if target and source.sees(target) >> slot & 1 and set(holders) <= {source, target}:
            return Remedy(source, target, unclaimed=True)
    return None


def _with_owner(
    slot: int, owner: Master, holders: list[Master], successors: dict[str, Master], gone: list[str]
) -> Remedy:
    others = [master for master in holders if master is not owner]
    peer = owner.migrating.get(slot)
    target = successors.get(peer) if peer else None
    # After a move was turned around, its first source may still have its marker.
    rivals = [master for master in others if slot in master.migrating and master is not target]
    if len({*others, *filter(None, [target])}) > 1 or rivals:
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
