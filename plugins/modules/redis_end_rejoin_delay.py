"""Let the masters of a new Redis Cluster serve at once."""

from __future__ import annotations

DOCUMENTATION = r"""
module: redis_end_rejoin_delay
short_description: Let the masters of a new, empty Redis Cluster serve at once
description:
  - A node without slots counts itself among a minority. So once it has slots, it refuses clients for
    C(cluster-node-timeout), at most 5 s, as a master does after a partition. A new cluster has nothing to catch up on.
  - Lowers that timeout on each waiting master until it serves, for a second at most, and then sets it back.
  - Does nothing if any node has a key or a replica's role, or does not know an owner for every slot.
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

from ..module_utils.redis.client import RedisSession, concurrently, node_module, open_sessions, parse_info, wait_until
from ..module_utils.redis.topology import ALL_SLOTS, myself, slots_of

_TIMEOUT = "cluster-node-timeout"
_SHORTEST_DELAY_MS = 500  # Redis waits this long whatever the timeout


def is_new(session: RedisSession) -> bool:
    view = session.verified_view()
    is_empty_master = "master" in myself(view)["flags"] and "keys=" not in session.call("INFO", "keyspace")
    return is_empty_master and slots_of(view) == ALL_SLOTS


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
        masters = [each for each in sessions if myself(each.view())["slots"]] if all(map(is_new, sessions)) else []
        waiting = [session for session in masters if not serves(session)]
        if not module.check_mode:
            concurrently(end_delay, waiting)
    module.exit_json(changed=bool(waiting))


if __name__ == "__main__":
    main()
