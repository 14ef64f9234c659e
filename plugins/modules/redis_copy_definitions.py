"""Give a master that starts empty the function libraries and search indexes of the other masters."""

from __future__ import annotations

DOCUMENTATION = r"""
module: redis_copy_definitions
short_description: Copy function libraries and search indexes to empty Redis Cluster masters
description:
  - Loads the other masters' function libraries on each receiver. If versions differ, the first one wins.
  - Only Redis's atomic migration copies search indexes. So a receiver that serves slots and lacks an index gets one
    more slot, the emptiest slot of a master that has the index. Without atomic migration, the index is returned in
    RV(missing_indexes).
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.redis
options:
  nodes:
    description: All masters, each with C(pod), C(ip) and C(id).
    type: list
    elements: dict
    required: true
  receivers:
    description: The IDs of the masters that start empty.
    type: list
    elements: str
    required: true
"""

EXAMPLES = r"""
- name: Prepare a master that is about to serve lost slots
  rolecall.ops.redis_copy_definitions:
    namespace: shop
    password: "{{ password }}"
    nodes: "{{ masters }}"
    receivers: ["{{ id }}"]
"""

RETURN = r"""
libraries:
  description: The names of the function libraries that were copied.
  returned: success
  type: list
  elements: str
missing_indexes:
  description: The names of the search indexes that some receiver still lacks.
  returned: success
  type: list
  elements: str
"""

from ..module_utils.redis.client import node_module, parse_info
from ..module_utils.redis.migration import GOSSIP_SECONDS, Master, Masters, each_slot, open_masters
from ..module_utils.redis.migration_atomic import AtomicMigration
from ..module_utils.redis.migration_definitions import carries_indexes, copy_functions, indexes
from ..module_utils.waiting import wait_until

TASK_SECONDS = 30


def import_indexes(masters: Masters, donors: list[Master], receiver: Master) -> bool:
    """Copy missing indexes by moving one slot, and return whether it did. The next reshard evens the slots out."""
    atomic = AtomicMigration(masters, TASK_SECONDS)
    own = indexes(receiver)
    donor = next((donor for donor in donors if indexes(donor) - own), None)
    if not donor or not receiver.slots or not carries_indexes(donor, atomic=not atomic.unsupported_pods()):
        return False
    masters.await_owner(receiver, receiver.slots)
    wait_until(lambda: all(map(is_serving, (donor, receiver))), GOSSIP_SECONDS)
    counts = donor.count_keys(each_slot(donor.slots))
    atomic.move_batch(donor, receiver, 1 << min(counts, key=counts.__getitem__))
    return True


def is_serving(master: Master) -> bool:
    return parse_info(master.call("CLUSTER", "INFO").decode())["cluster_state"] == "ok"


def main() -> None:
    module = node_module(receivers={"type": "list", "elements": "str", "required": True})
    libraries: set[str] = set()
    missing: set[str] = set()
    moved = False
    with open_masters(module) as masters:
        receivers = [master for master in masters.all if master.id in module.params["receivers"] and master.is_master]
        donors = [master for master in masters.all if master.slots and master not in receivers]
        for receiver in receivers:
            libraries.update(copy_functions(donors, receiver, module.check_mode))
            if not module.check_mode:
                moved |= import_indexes(masters, donors, receiver)
            missing |= {name for donor in donors for name in indexes(donor)} - indexes(receiver)
    module.exit_json(changed=bool(libraries) or moved, libraries=sorted(libraries), missing_indexes=sorted(missing))


if __name__ == "__main__":
    main()
