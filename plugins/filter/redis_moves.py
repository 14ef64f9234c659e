"""The filter that plans slot moves, so that the remaining shards own equal numbers of slots."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..module_utils.redis.slot_plan import even_moves
from ..module_utils.redis.topology import Node, slots_of


def redis_slot_moves(masters: list[Node]) -> dict[str, Any]:
    """Return the moves that spread the slots evenly, and the number of slots that they move.

    This only counts slots. The module redis_plan_moves also measures their size.

    Args:
        masters: The `id`, `shard` and `slots` of each master, and whether it is `leaving`.
    """
    moves = even_moves(masters)
    return {"moves": moves, "remaining": slots_of(moves).bit_count()}


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"redis_slot_moves": redis_slot_moves}
