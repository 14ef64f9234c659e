"""Keep MySQL servers from taking writes, and disconnect their clients."""

from __future__ import annotations

DOCUMENTATION = r"""
module: mysql_isolate
short_description: Make servers read-only, and disconnect their clients
description:
  - A former primary may have a commit that waits for a replica. Only a restart ends that without acknowledging it, so
    such a server is returned in RV(stuck).
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.mysql
options:
  nodes:
    description: The servers.
    type: list
    elements: dict
    required: true
  stop_replication:
    description: Whether each also stops receiving and applying transactions.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Make servers read-only, and disconnect their clients
  rolecall.ops.mysql_isolate:
    namespace: shop
    password: "{{ password }}"
    nodes: [{pod: shop-mysql-1-0, ip: 10.244.1.5}]
"""

RETURN = r"""
stuck:
  description: The pods that could not be made read-only.
  returned: success
  type: list
  elements: str
"""

from ..module_utils.mysql import actions
from ..module_utils.mysql.client import NODES_OPTION, Session, mysql_module, on_each
from ..module_utils.mysql.server_info import source


def main() -> None:
    module = mysql_module(nodes=NODES_OPTION, stop_replication={"type": "bool", "default": False})

    def isolate(session: Session) -> bool:
        actions.disconnect_clients(session)
        if module.params["stop_replication"] and source(session):
            actions.stop_replication(session)
        return actions.make_read_only(session)

    results = {} if module.check_mode else on_each(module, module.params["nodes"], isolate)
    module.exit_json(changed=bool(module.params["nodes"]), stuck=[pod for pod, done in results.items() if not done])


if __name__ == "__main__":
    main()
