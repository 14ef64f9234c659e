"""Find the Redis servers whose use of memory or disk has left a range. It is the check of autoscaling and maxSize."""

from __future__ import annotations

DOCUMENTATION = r"""
module: redis_usage_info
short_description: Compare the memory and disk that Redis servers use with limits, for a check between runs
description:
  - A server's C(memory) is what counts toward C(maxmemory), without the buffers of clients.
  - Its C(disk) is its append-only file, and room for two snapshots. One is for a rewrite, and one for a full sync.
  - Fails if a server does not answer.
  - P(rolecall.ops.redis_usage_checks#filter) makes a check of it.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.redis
options:
  nodes:
    description:
      - The servers, each with C(pod), C(ip) and C(ranges).
      - C(ranges) maps C(memory), C(disk) or both to a list of two numbers of bytes. The second is outside the range.
    type: list
    elements: dict
    required: true
"""

EXAMPLES = r"""
- name: Find out whether a server has reached 100 MiB of memory
  rolecall.ops.redis_usage_info:
    namespace: shop
    password: "{{ password }}"
    nodes: [{pod: cache-shard-0-0, ip: 10.244.1.5, ranges: {memory: [0, 104857600]}}]
"""

RETURN = r"""
memory:
  description: For each pod that has a range for memory, C(below), C(within) or C(above).
  returned: success
  type: dict
disk:
  description: The same for disk.
  returned: success
  type: dict
"""

from collections.abc import Generator, Mapping
from contextlib import ExitStack
from typing import Any

from ..module_utils.arguments import validated
from ..module_utils.redis import usage
from ..module_utils.redis.client import (
    COMMON_OPTIONS,
    NODES_OPTION,
    Cluster,
    parse_info,
    run_check_module,
)


def check_answers(arguments: Mapping[str, Any], environment: Mapping[str, str]) -> Generator[dict[str, Any]]:
    """Yields the module's result again and again, over the same connections. The operator calls this between runs."""
    params = validated(COMMON_OPTIONS | NODES_OPTION, arguments)
    cluster = Cluster(params, environment)
    with ExitStack() as stack:
        sessions = [stack.enter_context(cluster.session(node)) for node in params["nodes"]]
        while True:
            for session in sessions:  # all first, so that the servers work at the same time
                session.send(session.packed(usage.COMMAND))
            result: dict[str, Any] = {"memory": {}, "disk": {}}
            for session in sessions:
                used = usage.usage(parse_info(session.receive(1)[0]))
                for name, (low, high) in session.node["ranges"].items():
                    place = "below" if used[name] < low else "within" if used[name] < high else "above"
                    result[name][session.node["pod"]] = place
            yield result


def main() -> None:
    run_check_module(check_answers, "ranges")


if __name__ == "__main__":
    main()
