"""Read what each server of a Redis holds, and whom it follows."""

from __future__ import annotations

DOCUMENTATION = r"""
module: redis_server_info
short_description: Observe the servers of a Redis
description:
  - Queries all servers in parallel. One that does not answer is marked in the result, and does not fail the module.
  - A primary with C(in_service) learns that the operator can reach it. It then takes writes although a replica is
    silent.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.redis
options:
  nodes:
    description:
      - The servers, each with C(pod) and C(ip). Other keys are copied to the result.
      - If one has the mapping C(wanted_settings), the current values of those settings are read.
      - If one does not answer and its C(crashed) is true, its log is read. That needs C(get) on C(pods/log).
    type: list
    elements: dict
    required: true
"""

EXAMPLES = r"""
- name: Observe the servers of a Redis
  rolecall.ops.redis_server_info:
    namespace: shop
    password: "{{ password }}"
    nodes: [{pod: queue-redis-0, ip: 10.244.1.5}]
"""

RETURN = r"""
nodes:
  description: The given servers, in order, with these keys added. One that did not answer gets only the first seven.
  returned: always
  type: list
  elements: dict
  contains:
    reachable: {description: Whether the server answered., type: bool}
    error: {description: Why it did not answer., type: str}
    stopped: {description: "Whether it has no address, or nothing listens there.", type: bool}
    login_refused: {description: Whether the cause is the password or the user's ACL permissions., type: bool}
    busy: {description: Why a live server does not answer. Otherwise null., type: str}
    frozen: {description: "Whether it accepts connections, and does not even say that it is busy.", type: bool}
    damage: {description: The damaged C(file) and whether that is C(certain). Otherwise null., type: dict}
    id: {description: The ID of its process., type: str}
    time: {description: The Unix time on its clock., type: int}
    role: {description: C(primary) or C(replica)., type: str}
    follows: {description: The host and port that a replica follows. Null while it waits for a role., type: list}
    link_up: {description: Whether it is a replica whose replication link is up., type: bool}
    syncing: {description: Whether it is a replica in the middle of a full sync., type: bool}
    silent_seconds: {description: For how long a replica has had no contact. Null if it has had none., type: int}
    replication_id: {description: The history that its data belongs to. A restart begins a new one., type: str}
    former_replication_id: {description: The history before the last promotion., type: str}
    offset: {description: How far in that history it is., type: int}
    replicas: {description: The C(ip) and the seconds of C(lag) of each replica that has its copy., type: list}
    has_keys: {description: Whether it holds any key., type: bool}
    loading: {description: Whether it is still reading its data., type: bool}
    rewriting: {description: Whether it is writing a new append-only file., type: bool}
    started: {description: "How it found its volume: C(blank), C(crashed) or C(clean).", type: str}
    last_write: {description: The Unix time of the last write to that volume before it started., type: int}
    version: {description: The version of the server., type: str}
    engine: {description: C(redis) or C(valkey)., type: str}
    usage: {description: As M(rolecall.ops.redis_node_info) returns it., type: dict}
    databases: {description: How many databases it has., type: int}
    settings: {description: The settings that were asked for., type: dict}
    acl_revision: {description: The password hash of the user C(rolecall-revision)., type: str}
    gives_copies: {description: Whether the store's replication user may replicate from it., type: bool}
    summary: {description: As M(rolecall.ops.redis_server_summary_info) returns it., type: dict}
"""

from ..module_utils.redis.client import Cluster, node_module, require_keys
from ..module_utils.redis.damage import with_damage
from ..module_utils.redis_replication.server_info import observe
from ..module_utils.waiting import concurrently


def main() -> None:
    module = node_module()
    require_keys(module)
    cluster = Cluster(module.params)
    nodes = concurrently(lambda node: with_damage(observe(cluster, node), module.params), module.params["nodes"])
    module.exit_json(changed=False, nodes=nodes)


if __name__ == "__main__":
    main()
