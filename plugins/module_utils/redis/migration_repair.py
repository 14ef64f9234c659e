"""Repairs slots that an interrupted classic migration left open, or without an owner."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from ..findings import name_list
from ..waiting import concurrently
from . import migration_reversal as reversal
from .client import NodeError
from .migration import Master, Masters, MoveBlocked, bits_of, each_slot, fields
from .migration_classic import BATCH_SLOTS, ClassicMigration, needs_rollback
from .migration_definitions import copy_functions, require_indexes
from .slot_plan import BATCH_RESERVE
from .topology import ALL_SLOTS, slots_of


@dataclass(frozen=True)
class SlotRepair:
    """How to repair a slot."""

    owner: Master  # the final owner, unless the move is rolled back
    source: Master | None = None  # the current owner, if keys must move
    unclaimed: bool = False  # whether `source` must first claim the slot, because a reversal was interrupted


def plan_repairs(masters: Masters, gone: list[str]) -> dict[SlotRepair, list[int]]:
    """Return the slots that need each repair, without changing anything. Raise NodeError if one could lose keys."""
    marked = bits_of(slot for master in masters.all for slot in (*master.importing, *master.migrating))
    # Other nodes keep listing an owner that has dropped a slot. So for our masters, trust only their own entries.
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
    current_masters = _current_masters(masters) if marked else {}
    alive = {entry["id"] for master in masters.all for entry in master.view if entry["answering"]}
    gone = [node_id for node_id in gone if node_id not in alive]
    repairs = defaultdict(list)
    for slot in slots:
        holders = [master for master, count in zip(active, counts, strict=True) if count[slot]]
        if owner := next((master for master in active if master.slots >> slot & 1), None):
            repairs[_with_owner(slot, owner, holders, current_masters, gone)].append(slot)
        elif repair := _half_swapped(slot, active, holders, current_masters):
            repairs[repair].append(slot)
        elif holders or marked >> slot & 1:
            repairs[_without_owner(slot, active, holders)].append(slot)
    return repairs


def apply(masters: Masters, repair: SlotRepair, slots: list[int]) -> int:
    """Close the slots. Return how many were rolled back because their move could not finish."""
    classic = ClassicMigration(masters)
    owner, source = repair.owner, repair.source
    if source and repair.unclaimed:
        reversal.claim(masters, source, owner, slots)
    if not source and not owner.slots:
        copy_functions([master for master in masters.all if master.slots], owner)
    rolled_back: list[int] = []
    for start in range(0, len(slots), BATCH_SLOTS):
        batch = slots[start : start + BATCH_SLOTS]
        if source:
            rolled_back += _finish_or_roll_back(classic, source, owner, batch)
        else:
            classic.hand_over(owner, batch)
    masters.refresh()
    settled = set(slots) - set(rolled_back)
    for master in masters.all:
        if stale := [slot for slot in sorted(settled) if master.open_slots >> slot & 1]:
            master.set_slots(stale, "STABLE")
            master.refresh()
            # A client that was redirected earlier may have written here since the keys were counted.
            if master is not owner and (
                late := [slot for slot, keys in master.count_hidden_keys(stale).items() if keys]
            ):
                rolled_back += _finish_or_roll_back(classic, owner, master, late)
                settled -= set(late)
    masters.await_owner(owner, bits_of(settled))
    return len(rolled_back)


def _finish_or_roll_back(classic: ClassicMigration, source: Master, target: Master, slots: list[int]) -> list[int]:
    """Return the slots that were rolled back. If neither end has room for all of them, try each half separately."""
    try:
        _finish(classic, source, target, slots, BATCH_RESERVE)
        return []
    except NodeError as error:
        if not needs_rollback(error):
            raise
    try:
        classic.roll_back(source, target, slots)
        return slots
    except MoveBlocked:
        source.refresh()
        if bits_of(slots) & ~source.slots:  # The move was reversed, and the next repair starts from there.
            raise
    if half := len(slots) // 2:
        return [
            slot
            for part in (slots[:half], slots[half:])
            for slot in _finish_or_roll_back(classic, source, target, part)
        ]
    try:
        _finish(classic, source, target, slots, reserve=0)
    except MoveBlocked as error:
        raise NodeError(
            f"Slot {slots[0]} has keys on {source.pod} and {target.pod}, and neither can take the other's. Clients "
            f"are served, but commands on several of its keys may get TRYAGAIN. {error}"
        ) from error
    return []


def _finish(classic: ClassicMigration, source: Master, target: Master, slots: list[int], reserve: float) -> None:
    require_indexes(source, target, atomic=False)
    classic.checks.require(target, dict(classic.checks.usage(source, slots)), reserve)
    copy_functions([source], target)
    classic.transfer(source, target, slots, reserve=reserve / 2)


def _half_swapped(
    slot: int, masters: list[Master], holders: list[Master], current_masters: dict[str, Master]
) -> SlotRepair | None:
    """Detect an interrupted reversal: the source has released the slot, and the target has not claimed it yet."""
    for source in masters:
        target = current_masters.get(source.migrating.get(slot, ""))
        if target and source.slots_in_view(target) >> slot & 1 and set(holders) <= {source, target}:
            return SlotRepair(source, target, unclaimed=True)
    return None


def _with_owner(
    slot: int, owner: Master, holders: list[Master], current_masters: dict[str, Master], gone: list[str]
) -> SlotRepair:
    others = [master for master in holders if master is not owner]
    peer = owner.migrating.get(slot)
    target = current_masters.get(peer) if peer else None
    # After a move was reversed, its original source may still have the MIGRATING marker.
    other_sources = [master for master in others if slot in master.migrating and master is not target]
    if len({*others, *filter(None, [target])}) > 1 or other_sources:
        raise NodeError(
            f"Slot {slot} belongs to {owner.pod}, but also has keys on {_pods(others)} that no migration explains. "
            "Nothing was changed. Decide which copies to keep, and migrate or delete the others"
        )
    target = target or next(iter(others), None)
    if peer and not target and peer not in gone:
        raise NodeError(
            f"{owner.pod}: slot {slot} was moving to node {peer}, whose shard has no reachable master. "
            "That shard may hold some of the keys, so bring it back"
        )
    return SlotRepair(target, owner) if target and target is not owner else SlotRepair(owner)


def _without_owner(slot: int, masters: list[Master], holders: list[Master]) -> SlotRepair:
    known = {master.id for master in masters}
    for entry in (entry for master in masters for entry in master.view if entry["id"] not in known):
        if any(first <= slot <= last for first, last in entry["slots"]):
            raise NodeError(f"Slot {slot} is open, and its owner {entry['id']} is not reachable. Bring that node back")
    if former := next((master for master in masters if slot in master.migrating and master.hides_keys), None):
        raise NodeError(
            f"Slot {slot} has no owner, and {former.pod}, which was migrating it, may still have keys in it. "
            f"Run CLUSTER ADDSLOTS {slot} there"
        )
    if len(holders) > 1:
        raise NodeError(f"Slot {slot} has no owner, and has keys on {_pods(holders)}. Decide which copies to keep")
    # If the source was told the new owner first, it has given the slot away. It does that only when it has no keys
    # there.
    candidates = holders or [
        master
        for master in masters
        if slot in master.importing and any(o.slots_in_view(master) >> slot & 1 for o in masters)
    ]
    if len(candidates) != 1:
        raise NodeError(
            f"Slot {slot} has no owner, and no master has keys in it. If its keys cannot be recovered, run "
            f"CLUSTER ADDSLOTS {slot} on one master to serve it empty"
        )
    return SlotRepair(candidates[0])


def _current_masters(masters: Masters) -> dict[str, Master]:
    """Map each node ID to the current master of its shard. A marker keeps naming the old master after a failover."""
    active = {master.id: master for master in masters.all if master.is_master}
    found: dict[str, Master] = {}
    for master in active.values():
        for shard in map(fields, master.call("CLUSTER", "SHARDS")):
            ids = [fields(node)["id"] for node in shard["nodes"]]
            if master.id in ids:
                found |= dict.fromkeys(ids, master)
    return found | active


def _pods(masters: list[Master]) -> str:
    pods = [master.pod for master in masters]
    return " and ".join(pods) if len(pods) <= 2 else name_list(pods)
