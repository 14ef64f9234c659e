"""Read how much of its volume each MySQL server uses."""

from __future__ import annotations

DOCUMENTATION = r"""
module: mysql_usage_info
short_description: Measure the disk use of MySQL servers
description:
  - Adds up the tablespaces, the redo log, and the binary and relay logs. A server that does not answer is left out.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.mysql
options:
  nodes:
    description: The servers, each optionally with a C(limit) in bytes.
    type: list
    elements: dict
    required: true
"""

EXAMPLES = r"""
- name: Measure the disk use of MySQL servers
  rolecall.ops.mysql_usage_info:
    namespace: shop
    password: "{{ password }}"
    nodes: [{pod: shop-mysql-1-0, ip: 10.244.1.5}]
"""

RETURN = r"""
needs:
  description: The bytes that each pod uses.
  returned: always
  type: dict
full:
  description: The pods that have reached their limit.
  returned: always
  type: list
  elements: str
"""

from ..module_utils.mysql.client import NODES_OPTION, Node, ServerError, Servers, mysql_module
from ..module_utils.waiting import concurrently

_INNODB = """
SELECT (SELECT SUM(file_size) FROM information_schema.innodb_tablespaces) + @@innodb_redo_log_capacity
  + (SELECT IFNULL(SUM(size), 0) FROM information_schema.innodb_session_temp_tablespaces)
"""


def _used(servers: Servers, node: Node) -> int | None:
    try:
        with servers.session(node) as session:
            logs = [row["File_size"] for row in session.rows("SHOW BINARY LOGS")]
            logs += [row["Relay_Log_Space"] for row in session.rows("SHOW REPLICA STATUS")]
            return int(session.value(_INNODB) + sum(logs))
    except ServerError:
        return None


def main() -> None:
    module = mysql_module(nodes=NODES_OPTION)
    servers, nodes = Servers(module.params), module.params["nodes"]
    measured = [
        each for each in zip(nodes, concurrently(lambda node: _used(servers, node), nodes), strict=True) if each[1]
    ]
    full = [node["pod"] for node, used in measured if node.get("limit") and used >= node["limit"]]
    module.exit_json(changed=False, needs={node["pod"]: used for node, used in measured}, full=full)


if __name__ == "__main__":
    main()
