"""Read the facts about Redis nodes that change only when something happens. It is the check of a RedisCluster."""

from __future__ import annotations

DOCUMENTATION = r"""
module: redis_summary_info
short_description: Summarize the nodes of a Redis Cluster, for a check between runs
description:
  - Client traffic does not change the result. A failover, a slot move, and a new setting or user do.
  - Fails if a node does not answer, or if its writes are paused.
  - M(rolecall.ops.redis_node_info) returns the same summary. P(rolecall.ops.redis_check#filter) makes a check of it.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.redis
options:
  nodes:
    description: The nodes, each with C(pod), C(ip) and optionally the names of the C(settings) to read.
    type: list
    elements: dict
    required: true
"""

EXAMPLES = r"""
- name: Summarize a node
  rolecall.ops.redis_summary_info:
    namespace: shop
    password: "{{ password }}"
    nodes: [{pod: cache-shard-0-0, ip: 10.244.1.5, settings: [maxmemory]}]
"""

RETURN = r"""
nodes:
  description: A summary for each pod.
  returned: success
  type: dict
  contains:
    role: {description: C(master) or C(replica)., type: str}
    serving: {description: Whether its C(cluster_state) is C(ok)., type: bool}
    link_up: {description: Whether it is a replica whose replication link is up., type: bool}
    view: {description: "A checksum of the IDs, addresses, flags and slots in its C(CLUSTER NODES).", type: str}
    settings: {description: A checksum of the settings that were asked for., type: str}
    users: {description: A checksum of its C(ACL LIST)., type: str}
"""

from collections.abc import Generator, Mapping
from contextlib import ExitStack
from itertools import chain
from typing import Any

from ..module_utils.arguments import validated
from ..module_utils.redis.client import COMMON_OPTIONS, NODES_OPTION, Cluster, run_check_module
from ..module_utils.redis.summary import Asker
from ..module_utils.turns import in_turns


def check_answers(arguments: Mapping[str, Any], environment: Mapping[str, str]) -> Generator[dict[str, Any]]:
    """Yields the module's result again and again, over the same connections. The operator calls this between runs.

    After the first time, the nodes take turns. Any one of them knows of a failover or a failed node.
    """
    params = validated(COMMON_OPTIONS | NODES_OPTION, arguments)
    cluster = Cluster(params, environment)
    with ExitStack() as stack:
        askers = {node["pod"]: Asker(stack.enter_context(cluster.session(node))) for node in params["nodes"]}
        nodes: dict[str, Any] = {}
        for pods in chain([list(askers)], in_turns(list(askers))):
            for pod in pods:  # all first, so that the nodes work at the same time
                askers[pod].ask()
            nodes |= {pod: askers[pod].answer() for pod in pods}
            yield {"nodes": dict(nodes)}


def main() -> None:
    run_check_module(check_answers)


if __name__ == "__main__":
    main()
