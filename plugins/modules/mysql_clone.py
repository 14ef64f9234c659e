"""Start copying the data of a MySQL primary onto empty servers."""

from __future__ import annotations

DOCUMENTATION = r"""
module: mysql_clone
short_description: Clone the primary
description:
  - Returns once the copy has begun. M(rolecall.ops.mysql_server_info) shows its progress. The server restarts when it
    is done.
  - A clone erases the server, so one that has any transaction is refused.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.mysql
options:
  primary:
    description: The primary.
    type: dict
    required: true
  nodes:
    description: The empty servers.
    type: list
    elements: dict
    required: true
  replication_password:
    description: The password of the account rolecall_replication.
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Clone the primary
  rolecall.ops.mysql_clone:
    namespace: shop
    password: "{{ password }}"
    primary: {pod: shop-mysql-0-0, ip: 10.244.1.4}
    nodes: [{pod: shop-mysql-1-0, ip: 10.244.1.5}]
    replication_password: "{{ replication_password }}"
"""

RETURN = r"""
"""

from ..module_utils.mysql import actions
from ..module_utils.mysql.client import ADMIN_PORT, NODE_OPTION, NODES_OPTION, Session, mysql_module, on_each
from ..module_utils.mysql.cloning import Donor, start_clone


def main() -> None:
    secret = {"type": "str", "required": True, "no_log": True}
    module = mysql_module(primary=NODE_OPTION, nodes=NODES_OPTION, replication_password=secret)
    params = module.params
    ca_file = actions.CA_FILE if params["ca"] else ""
    donor = Donor(
        params["primary"]["ip"], ADMIN_PORT, actions.REPLICATION_USER, params["replication_password"], ca_file
    )

    def clone(session: Session) -> bool:
        return start_clone(session, donor, module.check_mode)

    module.exit_json(changed=any(on_each(module, params["nodes"], clone).values()))


if __name__ == "__main__":
    main()
