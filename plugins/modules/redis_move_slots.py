"""Move hash slots, with their keys, between masters."""

from __future__ import annotations

DOCUMENTATION = r"""
module: redis_move_slots
short_description: Move hash slots between Redis Cluster masters
description:
  - Moves slots in batches while clients keep working, until all have moved or O(seconds) have passed. Slots that their
    target already owns are skipped.
  - It first waits for atomic migrations that are still running, and refuses to start while a slot is open.
  - On success no slot is open and no migration runs. After a failure, run M(rolecall.ops.redis_repair_slots).
  - The target gets the source's function libraries before its slots.
  - Each batch is measured first. The module stops and returns RV(refusal) if a slot does not fit in the target's
    memory, if copying a key would block a master for half of C(cluster-node-timeout), or if functions or search indexes
    would break. If the target fills up during a batch, that batch is rolled back.
  - Avoid V(classic) on servers that have V(atomic). If the target fails over during a batch, Redis 8.8 deletes the
    keys that have arrived.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.redis
options:
  nodes:
    description: >-
      All masters, each with C(pod), C(ip) and C(id). The optional C(capacity), in bytes, is the memory limit of a
      master that has no C(maxmemory).
    type: list
    elements: dict
    required: true
  moves:
    description: The moves, as M(rolecall.ops.redis_plan_moves) plans them.
    type: list
    elements: dict
    required: true
    suboptions:
      source: {description: The ID of the current owner., type: str, required: true}
      target: {description: The ID of the new owner., type: str, required: true}
      slots: {description: Inclusive ranges., type: list, elements: list, required: true}
  method:
    description: V(auto) is V(atomic) if all nodes have it (Redis 8.4, Valkey 9), and otherwise V(classic).
    type: str
    choices: [auto, classic, atomic]
    default: auto
  seconds:
    description: No new batch starts after this many seconds. The first batch always runs.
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
from ..module_utils.redis.migration import Master, Masters, MoveBlocked, open_masters
from ..module_utils.redis.migration_atomic import AtomicMigration, choose_mover
from ..module_utils.redis.migration_classic import ClassicMigration
from ..module_utils.redis.migration_definitions import copy_functions, require_indexes, require_same_functions
from ..module_utils.redis.slot_plan import Refusal
from ..module_utils.redis.topology import SLOT_COUNT, summarize_slots, to_bits

MOVE = {
    "source": {"type": "str", "required": True},
    "target": {"type": "str", "required": True},
    "slots": {"type": "list", "elements": "list", "required": True},
}

Move = tuple[Master, Master, int]


def read_moves(masters: Masters, moves: list[dict[str, Any]]) -> list[Move]:
    """Validate the `moves` option, and return each move as (source, target, slot bits)."""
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
            raise NodeError(f"moves[{index}].slots: {summarize_slots(bits & seen)} must be in one move only")
        seen |= bits
        read.append((masters.by_id[move["source"]], masters.by_id[move["target"]], bits))
    return read


def remaining_moves(masters: Masters, moves: list[Move]) -> list[Move]:
    """Return the moves without the slots that have already moved. Raise NodeError if the plan is out of date."""
    for master in masters.all:
        if master.open_slots:
            raise NodeError(
                f"{master.pod}: slots {summarize_slots(master.open_slots)} are open: run redis_repair_slots"
            )
    for source, target, bits in moves:
        if not target.is_master:
            raise NodeError(f"{target.pod}: it is no longer a master: plan the moves again")
        if unowned := bits & ~source.slots & ~target.slots:
            raise NodeError(f"{source.pod}: it does not own slots {summarize_slots(unowned)}: plan the moves again")
    return [(source, target, bits & source.slots) for source, target, bits in moves if bits & source.slots]


def run_moves(
    masters: Masters, mover: AtomicMigration | ClassicMigration, moves: list[Move], deadline: float
) -> tuple[int, Refusal | None]:
    """Return how many slots moved, and the refusal that stopped the rest. It is None if only the time ran out."""
    moved, refusal = 0, None
    for source, target, bits in moves:
        done = 0
        try:
            while done != bits and (not (moved or done) or time.monotonic() < deadline):
                if not done:
                    require_same_functions([source, target])
                    require_indexes(source, target, isinstance(mover, AtomicMigration))
                    copy_functions([source], target)
                done |= mover.move_batch(source, target, bits & ~done)
        except MoveBlocked as error:
            refusal = error.refusal
        if done:
            masters.await_owner(target, done)
            copy_functions([source], target)  # any that clients loaded during the move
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
        atomic = AtomicMigration(masters, module.params["task_timeout"])
        mover = choose_mover(masters, module.params["method"], atomic)
        earlier_tasks = 0 if module.check_mode else atomic.await_running_tasks()
        masters.await_single_claims()
        moves = remaining_moves(masters, moves)
        if module.check_mode:
            moved, refusal = sum(bits.bit_count() for _, _, bits in moves), None
        else:
            moved, refusal = run_moves(masters, mover, moves, deadline)
    module.exit_json(
        changed=bool(moved or earlier_tasks), moved=moved, method=mover.name, refusal=refusal and refusal._asdict()
    )


if __name__ == "__main__":
    main()
