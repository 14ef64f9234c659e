"""Read what each server of a MySQLCluster holds, and whom it follows."""

from __future__ import annotations

DOCUMENTATION = r"""
module: mysql_server_info
short_description: Observe the servers of a MySQLCluster
description:
  - Queries all servers in parallel. One that does not answer is marked in the result, and does not fail the module.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.mysql
options:
  nodes:
    description: The servers. Other keys are copied to the result. If a silent one has C(crashed), its log is read.
    type: list
    elements: dict
    required: true
  silent:
    description: Results of an earlier call, for servers that did not answer. They are returned without a new attempt.
    type: list
    elements: dict
    default: []
"""

EXAMPLES = r"""
- name: Observe the servers of a MySQLCluster
  rolecall.ops.mysql_server_info:
    namespace: shop
    password: "{{ password }}"
    nodes: [{pod: shop-mysql-1-0, ip: 10.244.1.5}]
"""

RETURN = r"""
nodes:
  description: The given servers, in order, with these keys added. One that did not answer gets only the first six.
  returned: always
  type: list
  elements: dict
  contains:
    reachable: {description: Whether the server answered., type: bool}
    error: {description: Why it did not answer., type: str}
    stopped: {description: "Whether it has no address, or nothing listens there.", type: bool}
    login_refused: {description: Whether the cause is the password., type: bool}
    busy: {description: Why a live server does not answer. Otherwise null., type: str}
    damaged: {description: Whether it has crashed on its own files., type: bool}
    id: {description: "Its UUID, which lasts as long as its volume.", type: str}
    version: {description: Its version., type: str}
    read_only: {description: The variable of this name., type: bool}
    super_read_only: {description: The variable of this name., type: bool}
    durable: {description: Whether it syncs its logs to disk before it commits or acknowledges., type: bool}
    executed: {description: The GTID set that it has applied., type: str}
    committing: {description: "The GTIDs of unfinished commits, such as those that wait for replicas.", type: str}
    purged: {description: The part of that which its binary logs no longer have., type: str}
    acks: {description: For how many replicas its commits wait without a time-out., type: int}
    ack_clients: {description: How many connected replicas acknowledge., type: int}
    replicas: {description: "The pod of each connected replica of this cluster, by UUID.", type: dict}
    source:
      description:
        - Null if it follows nobody. Otherwise the source's C(host), C(port) and C(id), and the GTID set C(received).
        - C(receiving) is C(on), C(connecting) or C(off). C(applying) and C(acknowledges) are booleans.
        - It also has C(lag) and C(silent_seconds), which may be null, and the last errors of both threads.
      type: dict
    import: {description: "Like C(source), for the outside server of an import.", type: dict}
    clone: {description: "The C(state), C(error) and C(percent) of its last clone, or null.", type: dict}
    root: {description: "The C(revision) of root's password and its C(overlap_until), or null.", type: dict}
    setting_values: {description: "A checksum of the variables that its C(settings) name, or null.", type: str}
    certificate: {description: The SHA-256 of the certificate that it shows., type: str}
    dormant_events: {description: How many scheduled events a writable server has from an earlier primary., type: int}
    native_accounts: {description: "On a writable server, who can log in with mysql_native_password.", type: list}
    summary: {description: As M(rolecall.ops.mysql_summary_info) returns it., type: dict}
"""

from ..module_utils.mysql.client import NODES_OPTION, Servers, mysql_module
from ..module_utils.mysql.damage import with_damage
from ..module_utils.mysql.server_info import observe_all


def main() -> None:
    module = mysql_module(nodes=NODES_OPTION, silent={"type": "list", "elements": "dict", "default": []})
    known = {node["pod"]: node for node in module.params["silent"]}
    asked = observe_all(Servers(module.params), [node for node in module.params["nodes"] if node["pod"] not in known])
    known |= {node["pod"]: with_damage(node, module.params) for node in asked}
    module.exit_json(changed=False, nodes=[known[node["pod"]] for node in module.params["nodes"]])


if __name__ == "__main__":
    main()
