"""Attach empty Redis Cluster nodes to their masters."""

from __future__ import annotations

DOCUMENTATION = r"""
module: redis_replicate
short_description: Make Redis Cluster nodes replicas of given masters
description:
  - Sends C(CLUSTER REPLICATE) to each node as soon as it has heard of its master. It does not wait for the data.
  - The server refuses this for a master that has slots or keys, and the module then fails.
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

from ..module_utils.redis_client import Session, concurrently, node_module, open_sessions, wait_until
from ..module_utils.redis_topology import myself


def attach(session: Session, wait: float) -> bool:
    master_id = session.node["master_id"]
    heard = wait_until(lambda: any(entry["id"] == master_id for entry in session.view()), wait)
    if heard:
        session.call("CLUSTER", "REPLICATE", master_id)
    return heard


def main() -> None:
    module = node_module(wait={"type": "float", "default": 2})
    with open_sessions(module, "master_id") as sessions:
        views = concurrently(Session.verified_view, sessions)
        work = [
            session
            for session, view in zip(sessions, views, strict=True)
            if myself(view)["master_id"] != session.node["master_id"]
        ]
        done = concurrently(lambda session: module.check_mode or attach(session, module.params["wait"]), work)
    attached = [session.node["pod"] for session, ok in zip(work, done, strict=True) if ok]
    pending = [session.node["pod"] for session in work if session.node["pod"] not in attached]
    module.exit_json(changed=bool(attached), attached=attached, pending=pending)


if __name__ == "__main__":
    main()
