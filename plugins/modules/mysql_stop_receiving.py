"""Stop MySQL replicas from receiving and acknowledging transactions."""

from __future__ import annotations

DOCUMENTATION = r"""
module: mysql_stop_receiving
short_description: Stop the receivers of MySQL replicas
description:
  - This fences their primary, without access to it. Once too few replicas acknowledge, none of its commits ends.
  - Each server goes on applying what it has received.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.mysql
options:
  nodes:
    description: The servers.
    type: list
    elements: dict
    required: true
"""

EXAMPLES = r"""
- name: Stop the receivers of MySQL replicas
  rolecall.ops.mysql_stop_receiving:
    namespace: shop
    password: "{{ password }}"
    nodes: [{pod: shop-mysql-1-0, ip: 10.244.1.5}]
"""

RETURN = r"""
"""

from ..module_utils.mysql.actions import stop_receiver
from ..module_utils.mysql.client import NODES_OPTION, Session, mysql_module, on_each
from ..module_utils.mysql.server_info import source


def main() -> None:
    module = mysql_module(nodes=NODES_OPTION)

    def stop(session: Session) -> bool:
        link = source(session)
        is_open = bool(link and link["receiving"] != "off")
        if is_open and not module.check_mode:
            stop_receiver(session)
        return is_open

    module.exit_json(changed=any(on_each(module, module.params["nodes"], stop).values()))


if __name__ == "__main__":
    main()
