"""Attach empty Redis Cluster nodes to their masters."""

from __future__ import annotations

DOCUMENTATION = r"""
module: redis_replicate
short_description: Make Redis Cluster nodes replicas of given masters
description:
  - Sends C(CLUSTER REPLICATE) to each node as soon as it has heard of its master. It does not wait for the data.
  - The server refuses this for a master that has slots or keys, and the module fails after the other nodes are done.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.redis
options:
  nodes:
    description: The replicas to be, each with C(pod), C(ip), C(id) and the C(master_id) to follow.
    type: list
    elements: dict
    required: true
  wait:
    description: Seconds to wait for a node to hear of its master. Running out of time is no failure; see RV(pending).
    type: float
    default: 2
"""

EXAMPLES = r"""
- name: Attach one replica
  rolecall.ops.redis_replicate:
    namespace: shop
    password: "{{ password }}"
    nodes:
      - {pod: cache-shard-0-1, ip: 10.244.2.7, id: "{{ node_id }}", master_id: "{{ master_id }}"}
"""

RETURN = r"""
attached:
  description: The pods that were attached.
  returned: success
  type: list
  elements: str
pending:
  description: The pods that have not heard of their master yet, and were left alone.
  returned: success
  type: list
  elements: str
"""

from ..module_utils.redis.client import Session, node_module, on_each_node, wait_until
from ..module_utils.redis.topology import myself


def attach(session: Session, wait: float, check_mode: bool) -> str | None:
    """`attached`, `pending`, or nothing if the node follows that master already."""
    master_id = session.node["master_id"]
    if myself(session.verified_view())["master_id"] == master_id:
        return None
    if check_mode:
        return "attached"
    if not wait_until(lambda: any(entry["id"] == master_id for entry in session.view()), wait):
        return "pending"
    session.call("CLUSTER", "REPLICATE", master_id)
    return "attached"


def main() -> None:
    module = node_module(wait={"type": "float", "default": 2})
    done = on_each_node(module, lambda session: attach(session, module.params["wait"], module.check_mode), "master_id")
    attached, pending = ([pod for pod in done if done[pod] == outcome] for outcome in ("attached", "pending"))
    module.exit_json(changed=bool(attached), attached=attached, pending=pending)


if __name__ == "__main__":
    main()
