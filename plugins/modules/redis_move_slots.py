"""Move hash slots, with their keys, between masters."""

from __future__ import annotations

DOCUMENTATION = r"""
module: redis_move_slots
short_description: Move hash slots between Redis Cluster masters
description:
  - Carries out moves in batches while clients keep working, until all are done or the time is used up. Slots that
    their target owns already are skipped.
  - It first waits for atomic migrations that are still running, and refuses to start while a slot is open.
  - On success no slot is open and no migration runs. After a failure, run M(rolecall.ops.redis_repair_slots).
  - The target gets the source's function libraries before its slots.
  - Each batch is measured first. The module stops, and returns RV(refusal), at a slot that does not fit in the
    target's memory, at a key whose copy would block a master for half of C(cluster-node-timeout), and where functions
    or search indexes would break. A batch during which the target fills up is taken back.
  - Avoid V(classic) on servers that have V(atomic). If the target fails over during a batch, Redis 8.8 deletes the
    keys that have arrived.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.redis
options:
  nodes:
    description: All masters, each with C(pod), C(ip) and C(id). C(capacity), in bytes, stands in for C(maxmemory 0).
    type: list
    elements: dict
    required: true
  moves:
    description: The moves, as M(rolecall.ops.redis_plan_moves) plans them.
    type: list
    elements: dict
    required: true
    suboptions:
      source: {description: The ID of the present owner., type: str, required: true}
      target: {description: The ID of the new owner., type: str, required: true}
      slots: {description: Inclusive ranges., type: list, elements: list, required: true}
  method:
    description: V(auto) is V(atomic) if all nodes have it (Redis 8.4, Valkey 9), and otherwise V(classic).
    type: str
    choices: [auto, classic, atomic]
    default: auto
  seconds:
    description: No batch but the first starts after this time.
    type: float
    default: 5
  task_timeout:
    description: Seconds after which an atomic migration of one batch, about 256 MiB, is cancelled.
    type: float
    default: 120
"""

EXAMPLES = r"""
- name: Move slots for five seconds
  rolecall.ops.redis_move_slots:
    namespace: shop
    password: "{{ password }}"
    nodes: "{{ masters }}"
    moves: "{{ planned.moves }}"
"""

RETURN = r"""
moved:
  description: How many slots it moved. In check mode, how many are left to move.
  returned: success
  type: int
method:
  description: V(classic) or V(atomic).
  returned: success
  type: str
refusal:
  description: Why the next slot cannot move, as C(reason) and C(message). Null if nothing is in the way.
  returned: success
  type: dict
"""

import time
from typing import Any

from ..module_utils.redis.client import NodeError, node_module
from ..module_utils.redis.migration import Blocked, Master, Masters, open_masters
from ..module_utils.redis.migration_atomic import Atomic, choose_mover
from ..module_utils.redis.migration_classic import Classic
from ..module_utils.redis.migration_definitions import copy_functions, require_indexes, require_same_functions
from ..module_utils.redis.slot_plan import Refusal
from ..module_utils.redis.topology import SLOT_COUNT, describe_slots, to_bits

MOVE = {
    "source": {"type": "str", "required": True},
    "target": {"type": "str", "required": True},
    "slots": {"type": "list", "elements": "list", "required": True},
}

Move = tuple[Master, Master, int]


def read_moves(masters: Masters, moves: list[dict[str, Any]]) -> list[Move]:
    read, seen = [], 0
    for index, move in enumerate(moves):
        for end in ("source", "target"):
            if move[end] not in masters.by_id:
                raise NodeError(f"moves[{index}].{end}: {move[end]} is not in nodes, which must list all masters")
        if move["source"] == move["target"]:
            raise NodeError(f"moves[{index}]: source and target must differ")
        for span in move["slots"]:
            if (
                len(span) != 2
                or not all(isinstance(end, int) for end in span)
                or not 0 <= span[0] <= span[1] < SLOT_COUNT
            ):
                raise NodeError(f"moves[{index}].slots: {span} must be [first, last], from 0 to {SLOT_COUNT - 1}")
        bits = to_bits(move["slots"])
        if bits & seen:
            raise NodeError(f"moves[{index}].slots: {describe_slots(bits & seen)} must be in one move only")
        seen |= bits
        read.append((masters.by_id[move["source"]], masters.by_id[move["target"]], bits))
    return read


def still_to_do(masters: Masters, moves: list[Move]) -> list[Move]:
    for master in masters.all:
        if master.open_slots:
            raise NodeError(f"{master.pod}: slots {describe_slots(master.open_slots)} are open: run redis_repair_slots")
    for source, target, bits in moves:
        if not target.is_master:
            raise NodeError(f"{target.pod}: it is no longer a master: plan the moves again")
        if strays := bits & ~source.slots & ~target.slots:
            raise NodeError(f"{source.pod}: it does not own slots {describe_slots(strays)}: plan the moves again")
    return [(source, target, bits & source.slots) for source, target, bits in moves if bits & source.slots]


def carry_out(
    masters: Masters, mover: Atomic | Classic, moves: list[Move], deadline: float
) -> tuple[int, Refusal | None]:
    """Returns how many slots moved, and what stopped the rest, unless that was the time."""
    moved, refusal = 0, None
    for source, target, bits in moves:
        done = 0
        try:
            while done != bits and (not (moved or done) or time.monotonic() < deadline):
                if not done:
                    require_same_functions([source, target])
                    require_indexes(source, target, isinstance(mover, Atomic))
                    copy_functions([source], target)
                done |= mover.move_batch(source, target, bits & ~done)
        except Blocked as error:
            refusal = error.refusal
        if done:
            masters.await_owner(target, done)
            copy_functions([source], target)  # those that were loaded meanwhile
        moved += done.bit_count()
        if refusal:
            break
    return moved, refusal


def main() -> None:
    module = node_module(
        moves={"type": "list", "elements": "dict", "required": True, "options": MOVE},
        method={"type": "str", "choices": ["auto", "classic", "atomic"], "default": "auto"},
        seconds={"type": "float", "default": 5},
        task_timeout={"type": "float", "default": 120},
    )
    deadline = time.monotonic() + module.params["seconds"]
    with open_masters(module) as masters:
        moves = read_moves(masters, module.params["moves"])
        atomic = Atomic(masters, module.params["task_timeout"])
        mover = choose_mover(masters, module.params["method"], atomic)
        leftovers = 0 if module.check_mode else atomic.finish_leftovers()
        masters.await_single_claims()
        moves = still_to_do(masters, moves)
        if module.check_mode:
            moved, refusal = sum(bits.bit_count() for _, _, bits in moves), None
        else:
            moved, refusal = carry_out(masters, mover, moves, deadline)
    module.exit_json(
        changed=bool(moved or leftovers), moved=moved, method=mover.name, refusal=refusal and refusal._asdict()
    )


if __name__ == "__main__":
    main()
