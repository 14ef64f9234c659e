"""Remove stale node IDs from every node's view of the cluster."""

from __future__ import annotations

DOCUMENTATION = r"""
module: redis_forget
short_description: Remove stale node IDs from a Redis Cluster
description:
  - Sends C(CLUSTER FORGET) to all nodes at once. Gossip from a node that was missed would bring the entry back after a
    minute.
  - Refuses to forget a node that still owns slots or has a replica, because that replica could then not be elected.
  - Also refuses while a slot is open, because forgetting a node erases the migration markers that name it.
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
- name: Remove a stale node ID
  rolecall.ops.redis_forget:
    namespace: shop
    password: "{{ password }}"
    nodes: "{{ all_nodes }}"
    ids: ["{{ old_id }}"]
"""

RETURN = r"""
forgotten:
  description: The IDs that some node still knew.
  returned: success
  type: list
"""

from ..module_utils.redis.client import NodeError, RedisSession, node_module, open_sessions, raise_if_refused
from ..module_utils.redis.guards import refuse_forgetting
from ..module_utils.waiting import concurrently


def forget(session: RedisSession, ids: list[str]) -> None:
    for node_id in ids:
        try:
            session.call("CLUSTER", "FORGET", node_id)
        except NodeError as error:
            if "Unknown node" not in str(error):  # since 7.2 a FORGET also spreads by gossip
                raise


def main() -> None:
    module = node_module(ids={"type": "list", "elements": "str", "required": True})
    with open_sessions(module) as sessions:
        views = concurrently(RedisSession.verified_view, sessions)
        known = sorted({entry["id"] for view in views for entry in view} & set(module.params["ids"]))
        raise_if_refused(refuse_forgetting(views, known))
        if not module.check_mode:
            concurrently(lambda session: forget(session, known), sessions)
    module.exit_json(changed=bool(known), forgotten=known)


if __name__ == "__main__":
    main()
