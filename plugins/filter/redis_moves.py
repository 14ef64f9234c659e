"""Which slots move where, so that the shards that stay own equal shares."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..module_utils.redis_survey import even_share
from ..module_utils.redis_topology import SLOT_COUNT, Node, to_bits, to_ranges

MIB = 1 << 20


def redis_slot_moves(masters: list[Node]) -> dict[str, Any]:
    """The input of redis_move_slots, how many slots that is, and why a shrink would not fit.

    Donors give their highest slots, and the receivers take them in the order of the shards. So whatever part of a plan
    is carried out, the next plan is exactly the rest.
    """
    masters = sorted(masters, key=lambda master: master["shard"])
    held = _holdings(masters)
    shares = _shares([master["id"] for master in masters if not master["leaving"]], held)
    needs = {name: share - held[name].bit_count() for name, share in shares.items()}
    moves: list[dict[str, Any]] = []
    for source, bits in held.items():
        spare = bits & ~_lowest(bits, shares.get(source, 0))
        for target, need in needs.items():
            if spare and need > 0:
                given = _lowest(spare, need)
                spare ^= given
                needs[target] -= given.bit_count()
                moves.append({"source": source, "target": target, "slots": to_ranges(given)})
    return {"moves": moves, "remaining": sum(map(_size, moves)), "shortfall": _shortfall(masters, held, moves)}


def _holdings(masters: list[Node]) -> dict[str, int]:
    """Both ends may claim a slot for a moment after a move. It counts once."""
    held, seen = {}, 0
    for master in masters:
        held[master["id"]] = to_bits(master["slots"]) & ~seen
        seen |= held[master["id"]]
    return held


def _shares(staying: list[str], held: dict[str, int]) -> dict[str, int]:
    """The odd slots stay with shards that have them. Otherwise they go where a new cluster has them."""
    if not staying:
        raise ValueError("masters: no shard stays, so the slots have nowhere to go. Set leaving to false on one")
    base, odd = divmod(SLOT_COUNT, len(staying))

    def claim(index: int) -> tuple[bool, int]:
        first, last = even_share(index, len(staying))
        return held[staying[index]].bit_count() > base, last - first

    larger = sorted(range(len(staying)), key=claim, reverse=True)[:odd]
    return {name: base + (index in larger) for index, name in enumerate(staying)}


def _lowest(bits: int, count: int) -> int:
    taken = []
    for first, last in to_ranges(bits):
        if count > 0:
            taken.append([first, min(last, first + count - 1)])
        count -= last - first + 1
    return to_bits(taken)


def _size(move: dict[str, Any]) -> int:
    return to_bits(move["slots"]).bit_count()


def _shortfall(masters: list[Node], held: dict[str, int], moves: list[dict[str, Any]]) -> str | None:
    """Takes the slots of one shard to be of equal size."""
    if not any(master["leaving"] and held[master["id"]] for master in masters):
        return None
    used = {master["id"]: master["used_memory"] for master in masters}
    for master in masters:
        arriving = sum(
            used[move["source"]] * _size(move) // held[move["source"]].bit_count()
            for move in moves
            if move["target"] == master["id"]
        )
        needed = master["used_memory"] + arriving
        if arriving and 0 < master["capacity"] < needed:
            return (
                f"spec.shards: with {sum(not other['leaving'] for other in masters)} shards, {master['pod']} would "
                f"hold about {-(-needed // MIB)} MiB and has room for {master['capacity'] // MIB} MiB. Keep more "
                "shards, delete data, or raise spec.resources.limits.memory (and spec.config.maxmemory, if it is set)."
            )
    return None


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"redis_slot_moves": redis_slot_moves}
