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
  - Classic migration stops both ends for as long as one key takes to copy, and refuses a key above 512 MiB.
  - Avoid V(classic) on servers that have V(atomic). If the target fails over during a batch, Redis 8.8 deletes the
    keys that have arrived.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.redis
options:
  nodes:
    description: All masters, each with C(pod), C(ip) and C(id).
    type: list
    elements: dict
    required: true
  moves:
    description: The moves, as the filter C(redis_slot_moves) plans them.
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
    moves: "{{ (masters | rolecall.ops.redis_slot_moves).moves }}"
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
"""

import time
from typing import Any

from ..module_utils.redis_client import NodeError, node_module
from ..module_utils.redis_migration import Master, Masters, open_masters
from ..module_utils.redis_migration_atomic import Atomic
from ..module_utils.redis_migration_classic import Classic
from ..module_utils.redis_topology import SLOT_COUNT, describe_slots, to_bits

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


def choose(method: str, masters: Masters, atomic: Atomic) -> Atomic | Classic:
    lacking = atomic.lacking()
    if method == "atomic" and lacking:
        raise NodeError(f"method: atomic needs Redis 8.4 or Valkey 9, unlike {', '.join(lacking)}: use auto")
    return Classic(masters) if method == "classic" or lacking else atomic


def carry_out(masters: Masters, mover: Atomic | Classic, moves: list[Move], deadline: float) -> int:
    moved = 0
    for source, target, bits in moves:
        done = 0
        while done != bits and (not (moved or done) or time.monotonic() < deadline):
            done |= mover.move_batch(source, target, bits & ~done)
        if done:
            masters.await_owner(target, done)
        moved += done.bit_count()
    return moved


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
        mover = choose(module.params["method"], masters, atomic)
        leftovers = 0 if module.check_mode else atomic.finish_leftovers()
        masters.await_single_claims()
        moves = still_to_do(masters, moves)
        if module.check_mode:
            moved = sum(bits.bit_count() for _, _, bits in moves)
        else:
            moved = carry_out(masters, mover, moves, deadline)
    module.exit_json(changed=bool(moved or leftovers), moved=moved, method=mover.name)


if __name__ == "__main__":
    main()
