"""Plan slot moves, taking the size of each slot into account."""

from __future__ import annotations

DOCUMENTATION = r"""
module: redis_plan_moves
short_description: Plan slot moves that fit in the memory of Redis Cluster masters
description:
  - Changes nothing. It measures the slots that would move, and plans an even spread if that leaves a tenth of each
    target's memory free. Otherwise it places the slots so that they fit, even if the spread is uneven.
  - Leaving shards are emptied entirely or not at all. Between the remaining shards, slots with a key that cannot move
    are skipped.
  - If there are many keys, it measures a sample. M(rolecall.ops.redis_move_slots) measures every key before moving it.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.redis
options:
  nodes:
    description:
      - One master for each shard, with C(pod), C(ip), C(id), the number C(shard), and whether it is C(leaving).
      - The optional C(capacity), in bytes, is the memory limit of a master that has no C(maxmemory).
    type: list
    elements: dict
    required: true
  method:
    description: As for M(rolecall.ops.redis_move_slots). It decides which keys can move.
    type: str
    choices: [auto, classic, atomic]
    default: auto
"""

EXAMPLES = r"""
- name: Plan the moves
  rolecall.ops.redis_plan_moves:
    namespace: shop
    password: "{{ password }}"
    nodes: "{{ masters }}"
  register: planned
"""

RETURN = r"""
moves:
  description: The input of M(rolecall.ops.redis_move_slots). Empty if there is nothing to do, or a refusal.
  returned: success
  type: list
  elements: dict
refusal:
  description: Why no slot can move, as C(reason) and C(message). Null if nothing is in the way.
  returned: success
  type: dict
"""

from ..module_utils.redis.client import node_module, require_keys
from ..module_utils.redis.migration import Master, Masters, MoveBlocked, each_slot, open_masters
from ..module_utils.redis.migration_atomic import AtomicMigration, choose_mover
from ..module_utils.redis.migration_checks import MoveChecks
from ..module_utils.redis.migration_definitions import require_indexes, require_same_functions
from ..module_utils.redis.migration_sizes import ALL_ELEMENTS, FEW_ELEMENTS, LISTED_KEYS
from ..module_utils.redis.slot_plan import MIB, Placement, Usage, even_moves, place, slots_in
from ..module_utils.redis.topology import slots_of, to_ranges
from ..module_utils.waiting import concurrently

# Every run of a reshard plans again, so sampling is limited to about half a second over all masters.
SAMPLE_KEYS = 200_000
MIN_KEYS = 8  # per slot
SMALL_MASTER = 512 * MIB  # Up to this size, whole collections are measured.


def sample(masters: Masters, checks: MoveChecks, bits: int) -> dict[int, Usage]:
    """Estimate the usage of the slots, from the same number of keys in each."""
    holders = [master for master in masters.all if master.slots & bits]
    counts = concurrently(lambda master: master.count_keys(each_slot(master.slots & bits)), holders)
    most = LISTED_KEYS
    while most > MIN_KEYS and sum(min(keys, most) for each in counts for keys in each.values()) > SAMPLE_KEYS:
        most = most * 2 // 3

    def measure(master: Master) -> dict[int, Usage]:
        elements = ALL_ELEMENTS if master.memory().used <= SMALL_MASTER else FEW_ELEMENTS
        return dict(checks.usage(master, each_slot(master.slots & bits), most, elements))

    return {slot: usage for measured in concurrently(measure, holders) for slot, usage in measured.items()}


def plan(masters: Masters, checks: MoveChecks) -> Placement:
    """Plan the moves, measuring as little as possible. The first slot is measured exactly, so that it can move."""
    shards = [master.node | {"slots": to_ranges(master.slots)} for master in masters.all]
    even = even_moves(shards)
    memory = dict(zip(masters.by_id, concurrently(Master.settled_memory, masters.all), strict=True))
    usage = sample(masters, checks, slots_of(even))
    exact: set[int] = set()
    while (placement := place(shards, memory, usage)).moves:
        first = placement.moves[0]
        slots = slots_in(first["slots"])
        if any(slot not in usage for move in placement.moves for slot in slots_in(move["slots"])):
            donors = sum(masters.by_id[source].slots for source in {move["source"] for move in even})
            usage |= sample(masters, checks, donors & ~slots_of(even))
        elif slots[0] not in exact:
            # Double the number each time, in case many slots in a row hold something that the sample missed.
            more = [slot for slot in slots if slot not in exact][: len(exact) + 1]
            usage |= dict(checks.usage(masters.by_id[first["source"]], more))
            exact.update(more)
        else:
            break
    return placement


def main() -> None:
    module = node_module(method={"type": "str", "choices": ["auto", "classic", "atomic"], "default": "auto"})
    require_keys(module, "shard", "leaving")
    if all(node["leaving"] for node in module.params["nodes"]):
        module.fail_json(msg="nodes: no shard stays, so the slots have nowhere to go. Set leaving to false on one")
    with open_masters(module) as masters:
        mover = choose_mover(masters, module.params["method"], AtomicMigration(masters, task_timeout=0))
        masters.await_single_claims()
        try:
            require_same_functions(masters.all)
            placement = plan(masters, mover.checks)
            for move in placement.moves:
                require_indexes(
                    masters.by_id[move["source"]], masters.by_id[move["target"]], isinstance(mover, AtomicMigration)
                )
        except MoveBlocked as error:
            placement = Placement(refusal=error.refusal)
    module.exit_json(changed=False, moves=placement.moves, refusal=placement.refusal and placement.refusal._asdict())


if __name__ == "__main__":
    main()
