"""Transfer the leadership to another voter."""

from __future__ import annotations

DOCUMENTATION = r"""
module: etcd_move_leader
short_description: Move the leadership
description:
  - O(via) must be the leader. The task waits until the new leader has taken over.
  - The move is deferred while the new leader does not serve, because etcd takes no writes while it waits for it.
extends_documentation_fragment: [rolecall.ops.etcd, rolecall.ops.etcd.via]
options:
  id:
    description: The ID of the voter that becomes the leader.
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

from ..module_utils.etcd.client import etcd_module_with_via, open_session, to_decimal
from ..module_utils.etcd.guards import refuse_leader_move
from ..module_utils.etcd.survey import survey_via
from ..module_utils.refusals import stop_if_refused


def main() -> None:
    module = etcd_module_with_via(id={"type": "str", "required": True})
    successor = to_decimal(module.params["id"])
    with open_session(module) as session:
        moves = session.call("maintenance/status").get("leader") != successor
        if moves:
            stop_if_refused(module, refuse_leader_move(survey_via(module, session), module.params["id"]))
        if moves and not module.check_mode:
            session.call("maintenance/transfer-leadership", targetID=successor)
    module.exit_json(changed=moves)


if __name__ == "__main__":
    main()
