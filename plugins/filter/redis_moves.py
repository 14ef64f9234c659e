"""Which slots move where, so that the shards that stay own equal shares."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..module_utils.redis.slot_plan import even_moves
from ..module_utils.redis.topology import Node, slots_of


def redis_slot_moves(masters: list[Node]) -> dict[str, Any]:
    """The moves to even shares, and how many slots that is.

    This goes by numbers of slots alone, so every run can afford it. The module redis_plan_moves also measures them.
    """
    moves = even_moves(masters)
    return {"moves": moves, "remaining": slots_of(moves).bit_count()}


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"redis_slot_moves": redis_slot_moves}
