"""Promote replicas to masters."""

from __future__ import annotations

DOCUMENTATION = r"""
module: redis_failover
short_description: Promote replicas, and confirm it
description:
  - Promotes the replicas one after another. C(CLUSTER FAILOVER) only starts a failover, so the module polls each node
    until it is a master. If one does not become a master, the module tries the rest and then fails.
  - Mode C(planned) loses no write, and needs the master and a majority of masters. C(force) needs only the majority.
    C(takeover) needs neither, and is safe only when the master is certainly gone.
  - Before C(force) and C(takeover), it asks every pod of the cluster. It refuses a replica whose master still answers,
    one that is behind another replica, and an empty one while any pod may have the data.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.redis
options:
  nodes:
    description: The replicas, each with C(pod), C(ip), C(id) and C(mode).
    type: list
    elements: dict
    required: true
  wait:
    description: Seconds to wait for each replica to become a master.
    type: float
    default: 8
"""

EXAMPLES = r"""
- name: Promote replicas, and confirm it
  rolecall.ops.redis_failover:
    namespace: shop
    password: "{{ password }}"
    nodes:
      - {pod: cache-shard-0-1, ip: 10.244.2.7, id: "{{ id }}", mode: planned}
"""

RETURN = r"""
promoted:
  description: The pods that became masters.
  returned: success
  type: list
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.redis.client import NodeError, RedisSession, node_module, on_each_node, parse_info, raise_if_refused
from ..module_utils.redis.guards import refuse_forced_failover
from ..module_utils.redis.survey import survey_around
from ..module_utils.redis.topology import myself
from ..module_utils.waiting import wait_until

ARGUMENTS = {"planned": (), "force": ("FORCE",), "takeover": ("TAKEOVER",)}


def promote(module: AnsibleModule, session: RedisSession) -> bool:
    """Promote the node, and return whether it was still a replica."""
    pod, mode, wait = session.node["pod"], session.node["mode"], module.params["wait"]
    if mode not in ARGUMENTS:
        raise NodeError(f"{pod}: mode is {mode!r}, and must be one of {', '.join(ARGUMENTS)}")
    if "master" in myself(session.verified_view())["flags"]:
        return False
    if mode == "planned" and parse_info(session.call("INFO", "replication")).get("master_link_status") != "up":
        raise NodeError(f"{pod}: its replication link is down, so a failover could lose writes")
    if mode != "planned":
        raise_if_refused(refuse_forced_failover(survey_around(module, pod), pod))
    if module.check_mode:
        return True
    session.call("CLUSTER", "FAILOVER", *ARGUMENTS[mode])
    if not wait_until(lambda: "master" in myself(session.view())["flags"], wait):
        raise NodeError(f"{pod}: it did not become a master within {wait:g} s. See the pod's log for the reason")
    return True


def main() -> None:
    module = node_module(wait={"type": "float", "default": 8})
    # One at a time, because simultaneous elections split the votes.
    done = on_each_node(module, lambda session: promote(module, session), "mode", sequential=True)
    module.exit_json(changed=any(done.values()), promoted=[pod for pod in done if done[pod]])


if __name__ == "__main__":
    main()
