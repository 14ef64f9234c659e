"""Attach empty Redis Cluster nodes to their masters."""

from __future__ import annotations

DOCUMENTATION = r"""
module: redis_replicate
short_description: Make Redis Cluster nodes replicas of given masters
description:
  - Sends C(CLUSTER REPLICATE) to each node as soon as it knows its master. It does not wait for the sync.
  - A sync erases the node's keys. So it refuses a master with slots or keys, and a replica whose keys may be the only
    copy. The module then fails, after the other nodes are done.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.redis
options:
  nodes:
    description: The nodes to attach, each with C(pod), C(ip), C(id) and the C(master_id) to replicate from.
    type: list
    elements: dict
    required: true
  wait:
    description: Seconds to wait for a node to learn of its master. A timeout does not fail the module; see RV(pending).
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
  description: The pods that do not know their master yet, and were left unchanged.
  returned: success
  type: list
  elements: str
"""

from ..module_utils.redis.client import RedisSession, node_module, on_each_node, raise_if_refused
from ..module_utils.redis.guards import refuse_replication
from ..module_utils.redis.topology import myself
from ..module_utils.refusals import Refusal
from ..module_utils.waiting import wait_until


def attach(session: RedisSession, wait: float, check_mode: bool) -> str | None:
    """Return `attached`, `pending`, or None if the node already replicates from that master."""
    master_id = session.node["master_id"]
    if myself(session.verified_view())["master_id"] == master_id:
        return None
    if not (check_mode or wait_until(lambda: any(entry["id"] == master_id for entry in session.view()), wait)):
        return "pending"

    def refusal() -> Refusal | None:
        has_keys = "keys=" in session.call("INFO", "keyspace")
        return refuse_replication(session.node["pod"], session.view(), has_keys, master_id)

    # A live master does not count as answering while a ping to it is under way, so look more than once.
    if not wait_until(lambda: not refusal(), wait):
        raise_if_refused(refusal())
    if check_mode:
        return "attached"
    session.call("CLUSTER", "REPLICATE", master_id)
    return "attached"


def main() -> None:
    module = node_module(wait={"type": "float", "default": 2})
    done = on_each_node(module, lambda session: attach(session, module.params["wait"], module.check_mode), "master_id")
    attached, pending = ([pod for pod in done if done[pod] == outcome] for outcome in ("attached", "pending"))
    module.exit_json(changed=bool(attached), attached=attached, pending=pending)


if __name__ == "__main__":
    main()
