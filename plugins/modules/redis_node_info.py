"""Read the role, slots and cluster view of every node of a Redis Cluster."""

from __future__ import annotations

DOCUMENTATION = r"""
module: redis_node_info
short_description: Observe the nodes of a Redis Cluster
description:
  - Queries all nodes in parallel. A node that does not answer is marked in the result, and does not fail the module.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.redis
options:
  nodes:
    description:
      - The nodes, each with C(pod) and C(ip). Other keys are copied to the result.
      - If a node has the mapping C(wanted_settings), the current values of those settings are read.
      - A node whose C(ip) is empty is not queried.
      - If a node does not answer and its C(crashed) is true, its log is read. That needs C(get) on C(pods/log).
    type: list
    elements: dict
    required: true
  compact:
    description:
      - Give the whole RV(nodes[].view) only for the first node that answered, and for the others only what differs.
      - This collection's filters take both forms. Without it, the result grows with the square of the number of nodes.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Observe two nodes
  rolecall.ops.redis_node_info:
    namespace: shop
    password: "{{ password }}"
    nodes:
      - {pod: cache-shard-0-0, ip: 10.244.1.5}
      - {pod: cache-shard-0-1, ip: 10.244.2.7}
  register: observed
"""

RETURN = r"""
nodes:
  description: The given nodes, in order, with these keys added. A node that did not answer gets only the first five.
  returned: always
  type: list
  elements: dict
  contains:
    reachable: {description: Whether the node answered., type: bool}
    error: {description: Why it did not answer., type: str}
    login_refused: {description: Whether the cause is the password or the user's ACL permissions., type: bool}
    busy: {description: Why a live node does not answer or take writes. Otherwise null., type: str}
    damage: {description: The damaged C(file) and whether that is C(certain). Otherwise null., type: dict}
    id: {description: The node ID., type: str}
    role: {description: C(master) or C(replica)., type: str}
    master_id: {description: The ID of the node that a replica replicates from., type: str}
    master_ip: {description: The address at which a replica connects to its master., type: str}
    slots: {description: The inclusive ranges that the node claims., type: list}
    open_slots: {description: Slots that it is importing or migrating., type: list}
    has_keys: {description: Whether it holds any key., type: bool}
    loading: {description: Whether it is still reading its data., type: bool}
    link_up: {description: Whether it is a replica whose replication link is up., type: bool}
    syncing: {description: Whether it is a replica in the middle of a full sync., type: bool}
    state: {description: Its C(cluster_state)., type: str}
    version: {description: The version of the server., type: str}
    engine: {description: C(redis) or C(valkey)., type: str}
    offset: {description: The replication offset of a replica., type: int}
    has_synced: {description: Whether a replica's link has been up since it started., type: bool}
    used_memory: {description: The bytes that its data takes., type: int}
    capacity: {description: "Its C(maxmemory), or else half its C(memory_limit), or else 0.", type: int}
    usage: {description: The C(memory) and C(disk) that M(rolecall.ops.redis_usage_info) compares., type: dict}
    eviction_policy: {description: Its C(maxmemory-policy)., type: str}
    settings: {description: The settings that were asked for., type: dict}
    acl_revision: {description: The password hash of the user C(rolecall-revision)., type: str}
    gives_copies: {description: Whether its own C(masteruser) is allowed to replicate from it., type: bool}
    view: {description: Its C(CLUSTER NODES) with one entry for each line., type: list}
    view_lacks: {description: With O(compact) the positions in the first view of the entries that it lacks., type: list}
    summary: {description: As M(rolecall.ops.redis_summary_info) returns it., type: dict}
"""


from ..module_utils.redis.client import Cluster, node_module, require_keys
from ..module_utils.redis.compact_views import compacted
from ..module_utils.redis.damage import with_damage
from ..module_utils.redis.node_info import observe
from ..module_utils.waiting import concurrently


def main() -> None:
    module = node_module(compact={"type": "bool", "default": False})
    require_keys(module)
    cluster = Cluster(module.params)
    nodes = concurrently(lambda node: with_damage(observe(cluster, node), module.params), module.params["nodes"])
    module.exit_json(changed=False, nodes=compacted(nodes) if module.params["compact"] else nodes)


if __name__ == "__main__":
    main()
