"""Hand the leadership to another voter."""

from __future__ import annotations

DOCUMENTATION = r"""
module: etcd_move_leader
short_description: Move the leadership
description:
  - O(via) must be the leader. The task ends when the other has taken over.
author: The rolecall maintainers
extends_documentation_fragment: [rolecall.ops.etcd, rolecall.ops.etcd.via]
options:
  id:
    description: The voter that is to lead.
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Move the leadership
  rolecall.ops.etcd_move_leader:
    namespace: shop
    via: "{{ leader }}"
    id: "{{ follower.id }}"
"""

RETURN = r"""
deferred:
  description: Why etcd cannot do it yet.
  returned: when it should be tried again
  type: str
"""

from ..module_utils.etcd.client import acting_module, open_session, to_decimal


def main() -> None:
    module = acting_module(id={"type": "str", "required": True})
    successor = to_decimal(module.params["id"])
    with open_session(module) as session:
        moves = session.call("maintenance/status").get("leader") != successor
        if moves and not module.check_mode:
            session.call("maintenance/transfer-leadership", targetID=successor)
    module.exit_json(changed=moves)


if __name__ == "__main__":
    main()
