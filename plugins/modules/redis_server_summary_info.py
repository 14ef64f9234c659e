"""Read the facts about the servers of a Redis that change only when something happens. It is the check of that kind."""

from __future__ import annotations

DOCUMENTATION = r"""
module: redis_server_summary_info
short_description: Summarize the servers of a Redis, for a check between runs
description:
  - Client traffic does not change the result. A restart, a new role, a silent replica, and a new setting or user do.
  - Fails if a server does not answer.
  - M(rolecall.ops.redis_server_info) returns the same summary, and explains C(in_service).
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.redis
options:
  nodes:
    description: The servers, each with C(pod), C(ip) and optionally C(in_service) and the names of C(settings).
    type: list
    elements: dict
    required: true
"""

EXAMPLES = r"""
- name: Summarize the servers of a Redis, for a check between runs
  rolecall.ops.redis_server_summary_info:
    namespace: shop
    password: "{{ password }}"
    nodes: [{pod: queue-redis-0, ip: 10.244.1.5, settings: [maxmemory]}]
"""

RETURN = r"""
nodes:
  description: A summary for each pod.
  returned: success
  type: dict
  contains:
    role: {description: C(primary) or C(replica)., type: str}
    follows: {description: The host and port that a replica follows., type: list}
    link_up: {description: Whether it is a replica whose replication link is up., type: bool}
    replication_id: {description: The history that its data belongs to., type: str}
    replicas: {description: The addresses of the replicas that are in touch with it., type: list}
    settings: {description: A checksum of the settings that were asked for., type: str}
    users: {description: A checksum of its C(ACL LIST)., type: str}
"""

from collections.abc import Generator, Mapping
from contextlib import ExitStack
from typing import Any

from ..module_utils.arguments import validated
from ..module_utils.redis.client import COMMON_OPTIONS, NODES_OPTION, Cluster, run_check_module
from ..module_utils.redis_replication.server_info import ask_for_summary
from ..module_utils.turns import leaders_and_one_other


def check_answers(arguments: Mapping[str, Any], environment: Mapping[str, str]) -> Generator[dict[str, Any]]:
    """Yields the module's result again and again, over the same connections. The operator calls this between runs.

    After the first time, it asks the primary and one other server in turn. The primary knows of a lost replica.
    """
    params = validated(COMMON_OPTIONS | NODES_OPTION, arguments)
    cluster = Cluster(params, environment)
    with ExitStack() as stack:
        sessions = [stack.enter_context(cluster.session(node)) for node in params["nodes"]]
        nodes: dict[str, Any] = {}
        for asked in leaders_and_one_other(sessions, lambda session: session.node.get("in_service")):
            nodes |= {session.node["pod"]: ask_for_summary(session) for session in asked}
            yield {"nodes": dict(nodes)}


def main() -> None:
    run_check_module(check_answers)


if __name__ == "__main__":
    main()
