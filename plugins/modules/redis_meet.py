"""Introduce the nodes of a Redis Cluster to each other."""

from __future__ import annotations

DOCUMENTATION = r"""
module: redis_meet
short_description: Make Redis Cluster nodes know each other at their current addresses
description:
  - Sends C(CLUSTER MEET) wherever one of the nodes does not list another, or lists it at an old address.
  - A MEET with a node of another cluster would merge the two clusters. So nothing is sent until every node has accepted
    the password and reported the expected ID and address.
  - It also refuses nodes whose volumes are from different clusters, since a master that loses a slot deletes its keys.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.redis
options:
  nodes:
    description: The nodes, each with C(pod), C(ip) and C(id).
    type: list
    elements: dict
    required: true
  wait:
    description: Seconds to wait for the handshakes. A timeout does not fail the module; see RV(settled).
    type: float
    default: 3
"""

EXAMPLES = r"""
- name: Introduce all nodes that answered
  rolecall.ops.redis_meet:
    namespace: shop
    password: "{{ password }}"
    nodes: "{{ observed.nodes | selectattr('reachable') }}"
"""

RETURN = r"""
settled:
  description: Whether every node now lists every other.
  returned: success
  type: bool
"""

from ..module_utils.redis.client import RedisSession, node_module, open_sessions, raise_if_refused
from ..module_utils.redis.guards import refuse_meeting
from ..module_utils.redis.topology import Node, knows
from ..module_utils.waiting import concurrently, wait_until


def main() -> None:
    module = node_module(wait={"type": "float", "default": 3})

    def unknown_to(view: list[Node]) -> list[Node]:
        return [node for node in module.params["nodes"] if not knows(view, node)]

    def introduce(session: RedisSession, others: list[Node]) -> None:
        session.pipeline(*(("CLUSTER", "MEET", other["ip"], module.params["port"]) for other in others))

    with open_sessions(module) as sessions:
        views = concurrently(RedisSession.verified_view, sessions)
        raise_if_refused(
            refuse_meeting({session.node["pod"]: view for session, view in zip(sessions, views, strict=True)})
        )
        work = [
            (session, others) for session, view in zip(sessions, views, strict=True) if (others := unknown_to(view))
        ]
        settled = not work
        if work and not module.check_mode:
            concurrently(lambda job: introduce(*job), work)
            settled = wait_until(
                lambda: not any(unknown_to(session.view()) for session in sessions), module.params["wait"]
            )
    module.exit_json(changed=bool(work), settled=settled)


if __name__ == "__main__":
    main()
