"""Read the facts about MySQL servers that change only when something happens. It is the check of a MySQLCluster."""

from __future__ import annotations

DOCUMENTATION = r"""
module: mysql_summary_info
short_description: Summarize the servers of a MySQLCluster, for a check between runs
description:
  - Client traffic does not change the result. A restart, a new role, a stopped thread, a write on a replica and a
    growing lag do.
  - Fails if a server does not answer.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.mysql
options:
  nodes:
    description: The servers, each optionally with the C(max_lag) in seconds, and with C(leads) if it is the primary.
    type: list
    elements: dict
    required: true
"""

EXAMPLES = r"""
- name: Summarize the servers of a MySQLCluster, for a check between runs
  rolecall.ops.mysql_summary_info:
    namespace: shop
    password: "{{ password }}"
    nodes: [{pod: shop-mysql-1-0, ip: 10.244.1.5}]
"""

RETURN = r"""
nodes:
  description: A summary for each pod.
  returned: success
  type: dict
"""

from collections.abc import Generator, Mapping
from contextlib import ExitStack
from typing import Any

from ..module_utils.arguments import validated
from ..module_utils.mysql.client import COMMON_OPTIONS, NODES_OPTION, Servers, run_check_module
from ..module_utils.mysql.server_info import state, summary
from ..module_utils.turns import leaders_and_one_other


def check_answers(arguments: Mapping[str, Any], environment: Mapping[str, str]) -> Generator[dict[str, Any]]:
    """Yields the module's result again and again, over the same connections. The operator calls this between runs."""
    params = validated(COMMON_OPTIONS | {"nodes": NODES_OPTION}, arguments)
    servers = Servers(params, environment)
    with ExitStack() as stack:
        sessions = [stack.enter_context(servers.session(node)) for node in params["nodes"]]
        nodes: dict[str, Any] = {}
        for asked in leaders_and_one_other(sessions, lambda session: session.node.get("leads")):
            nodes |= {each.node["pod"]: summary(state(each), each.node.get("max_lag")) for each in asked}
            yield {"nodes": dict(nodes)}


def main() -> None:
    run_check_module(check_answers)


if __name__ == "__main__":
    main()
