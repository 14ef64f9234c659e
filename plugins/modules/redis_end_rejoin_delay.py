"""Let the masters of a new Redis Cluster serve at once."""

from __future__ import annotations

DOCUMENTATION = r"""
module: redis_end_rejoin_delay
short_description: Let the masters of a new, empty Redis Cluster serve at once
description:
  - A node without slots counts itself among a minority. So once it has slots, it refuses clients for
    C(cluster-node-timeout), at most 5 s, as a master does after a partition. A new cluster has nothing to catch up on.
  - Lowers that timeout on each waiting master until it serves, for a second at most, and then sets it back.
  - Does nothing if any node has a key or a replica's role, or after a second knows no owner for some slot.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.redis
options:
  nodes:
    description: All nodes, each with C(pod), C(ip) and C(id).
    type: list
    elements: dict
    required: true
"""

EXAMPLES = r"""
- name: Let the new masters serve
  rolecall.ops.redis_end_rejoin_delay:
    namespace: shop
    password: "{{ password }}"
    nodes: "{{ redis.reachable_nodes }}"
"""

from ..module_utils.redis.client import RedisSession, node_module, open_sessions, parse_info
from ..module_utils.redis.topology import ALL_SLOTS, myself, slots_of
from ..module_utils.waiting import concurrently, wait_until

_TIMEOUT = "cluster-node-timeout"
_GOSSIP_SECONDS = 1
_SHORTEST_DELAY_MS = 500  # Redis waits this long whatever the timeout


def is_empty_master(session: RedisSession) -> bool:
    return "master" in myself(session.verified_view())["flags"] and "keys=" not in session.call("INFO", "keyspace")


def is_new(sessions: list[RedisSession]) -> bool:
    """Nodes that have just met learn each other's slots a moment later."""
    return all(map(is_empty_master, sessions)) and wait_until(
        lambda: all(slots_of(session.view()) == ALL_SLOTS for session in sessions), _GOSSIP_SECONDS
    )


def serves(session: RedisSession) -> bool:
    return parse_info(session.call("CLUSTER", "INFO"))["cluster_state"] == "ok"


def end_delay(session: RedisSession) -> None:
    timeout = session.settings([_TIMEOUT])[_TIMEOUT]
    session.call("CONFIG", "SET", _TIMEOUT, min(int(timeout), _SHORTEST_DELAY_MS))
    try:
        wait_until(lambda: serves(session), 1)
    finally:
        session.call("CONFIG", "SET", _TIMEOUT, timeout)


def main() -> None:
    module = node_module()
    with open_sessions(module) as sessions:
        masters = [each for each in sessions if myself(each.view())["slots"]] if is_new(sessions) else []
        waiting = [session for session in masters if not serves(session)]
        if not module.check_mode:
            concurrently(end_delay, waiting)
    module.exit_json(changed=bool(waiting))


if __name__ == "__main__":
    main()
