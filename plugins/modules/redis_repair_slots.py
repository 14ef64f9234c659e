"""Repair slot migrations that an earlier run left unfinished."""

from __future__ import annotations

DOCUMENTATION = r"""
module: redis_repair_slots
short_description: Finish or close interrupted Redis Cluster slot migrations
description:
  - Finishes the move of an open slot if its owner is migrating it or another master has some of its keys, and
    otherwise closes it. Of a key that is on both ends, the owner's copy wins.
  - Rolls a move back if it cannot finish, for example because the keys do not fit in the target's memory or one is too
    large to copy.
  - Gives a slot without an owner to the one master that has its keys. It never assigns a lost slot empty.
  - Waits for atomic migrations, and cancels those that keep failing, do not fit or take too long.
  - If a repair could lose keys, it repairs nothing and fails with the reason.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.redis
options:
  nodes:
    description: All masters, each with C(pod), C(ip) and C(id).
    type: list
    elements: dict
    required: true
  gone:
    description: >-
      IDs of nodes that will never return. A slot that was moving to one of them stays with the master that has its
      keys. An ID is ignored if a master still gets answers from that node.
    type: list
    elements: str
    default: []
  task_timeout:
    description: Seconds to wait for an atomic migration before cancelling it.
    type: float
    default: 120
"""

EXAMPLES = r"""
- name: Finish an interrupted slot move
  rolecall.ops.redis_repair_slots:
    namespace: shop
    password: "{{ password }}"
    nodes: "{{ masters }}"
"""

RETURN = r"""
repaired:
  description: The number of slots that it repaired, plus the number of atomic migrations that it waited for.
  returned: success
  type: int
taken_back:
  description: How many of those slots were rolled back, because their move could not finish.
  returned: success
  type: int
"""

from ..module_utils.redis.client import node_module
from ..module_utils.redis.migration import open_masters
from ..module_utils.redis.migration_atomic import AtomicMigration
from ..module_utils.redis.migration_repair import apply, plan_repairs


def main() -> None:
    module = node_module(
        gone={"type": "list", "elements": "str", "default": []}, task_timeout={"type": "float", "default": 120}
    )
    with open_masters(module) as masters:
        atomic = AtomicMigration(masters, module.params["task_timeout"])
        repaired = len({task.name for task in atomic.running()}) if module.check_mode else atomic.await_running_tasks()
        masters.await_single_claims()
        taken_back = 0
        for repair, slots in plan_repairs(masters, module.params["gone"]).items():
            if not module.check_mode:
                taken_back += apply(masters, repair, slots)
            repaired += len(slots)
    module.exit_json(changed=bool(repaired), repaired=repaired, taken_back=taken_back)


if __name__ == "__main__":
    main()
