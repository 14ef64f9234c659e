"""Remove nodes that no longer exist from every view."""

from __future__ import annotations

DOCUMENTATION = r"""
module: redis_forget
short_description: Make all nodes forget others
description:
  - Sent to all nodes at once, since gossip from one that was missed brings the entry back after a minute.
  - Refuses a node that still owns slots or is followed, as its replica could then not be elected.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.redis
options:
  nodes:
    description: Every node of the cluster, each with C(pod), C(ip) and C(id).
    type: list
    elements: dict
    required: true
  ids:
    description: The IDs to forget.
    type: list
    elements: str
    required: true
"""

EXAMPLES = r"""
- name: Make all nodes forget others
  rolecall.ops.redis_forget:
    namespace: shop
    password: "{{ password }}"
    nodes: "{{ everyone }}"
    ids: ["{{ old_id }}"]
"""

RETURN = r"""
forgotten:
  description: The IDs that some node still knew.
  returned: success
  type: list
"""

from ..module_utils.redis.client import NodeError, Session, concurrently, node_module, open_sessions
from ..module_utils.redis.topology import myself


def forget(session: Session, ids: list[str]) -> None:
    for node_id in ids:
        try:
            session.call("CLUSTER", "FORGET", node_id)
        except NodeError as error:
            if "Unknown node" not in str(error):  # since 7.2 a FORGET also spreads by gossip
                raise


def main() -> None:
    module = node_module(ids={"type": "list", "elements": "str", "required": True})
    with open_sessions(module) as sessions:
        views = concurrently(Session.verified_view, sessions)
        entries = [entry for view in views for entry in view if entry["id"] in module.params["ids"]]
        followed = {myself(view)["master_id"] for view in views}
        if needed := [entry["id"] for entry in entries if entry["slots"] or entry["id"] in followed]:
            raise NodeError(f"node {needed[0]} still has slots or a replica")
        known = sorted({entry["id"] for entry in entries})
        if not module.check_mode:
            concurrently(lambda session: forget(session, known), sessions)
    module.exit_json(changed=bool(known), forgotten=known)


if __name__ == "__main__":
    main()
