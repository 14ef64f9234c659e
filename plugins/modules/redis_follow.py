"""Make servers replicas of the primary."""

from __future__ import annotations

DOCUMENTATION = r"""
module: redis_follow
short_description: Make servers of a Redis follow its primary
description:
  - A server whose data is of another history loses it, and copies the primary's. So the module fails unless O(primary)
    is a primary, or is in sync with the source of an import.
  - A server that is itself a primary is paused first. Its clients are disconnected until no more arrive, so that they
    find the new primary behind the Service, and get no error for a write.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.redis
options:
  primary:
    description: The server to follow, with C(pod), C(ip) and C(id).
    type: dict
    required: true
  nodes:
    description: The servers that are to follow it, with the same keys.
    type: list
    elements: dict
    required: true
  replication_password:
    description: The password with which the store's replicas log in. A server that has imported gets it back.
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Make servers of a Redis follow its primary
  rolecall.ops.redis_follow:
    namespace: shop
    password: "{{ password }}"
    primary: "{{ redis.primary }}"
    nodes: "{{ redis.unattached_nodes }}"
    replication_password: "{{ replication_password }}"
"""

RETURN = r"""
attached:
  description: The pods that did not follow the primary before.
  returned: success
  type: list
"""

import time
from typing import Any

from ..module_utils.redis.client import Cluster, NodeError, RedisSession, node_module, on_each_node
from ..module_utils.redis_replication import actions

# The seconds before each disconnection. Most nodes have the new Service after the first, which is long because some
# clients, such as Celery's, give up a write if they are disconnected twice.
WAITS = (1, 0.3, 0.5, 0.5, 0.5, 0.5)


def disconnect_until_quiet(session: RedisSession) -> None:
    """A client that reconnects before its node has the new Service comes here again."""
    session.call("CLIENT", "PAUSE", actions.PAUSE_MILLISECONDS, "WRITE")
    for number, seconds in enumerate(WAITS):
        time.sleep(seconds)
        if not sum(session.pipeline(*actions.disconnection(session))) and number:
            return


def follow(session: RedisSession, params: dict[str, Any], check_mode: bool) -> bool:
    session.verify()
    wanted, now = [params["primary"]["ip"], params["port"]], actions.state(session)
    if now["follows"] == wanted or check_mode:
        return bool(now["follows"] != wanted)
    actions.use_own_login(session, params["replication_password"], bool(params["ca"]))
    if now["role"] == "primary":
        disconnect_until_quiet(session)
        session.pipeline(*actions.disconnection(session), ("REPLICAOF", *wanted), ("CLIENT", "UNPAUSE"))
    else:
        session.call("REPLICAOF", *wanted)
    return True


def main() -> None:
    secret = {"type": "str", "required": True, "no_log": True}
    module = node_module(primary={"type": "dict", "required": True}, replication_password=secret)
    primary, nodes = module.params["primary"], module.params["nodes"]
    try:
        with Cluster(module.params).session(primary) as session:
            session.verify()
            now = actions.state(session)
    except NodeError as error:
        module.fail_json(msg=f"primary: {error}")
    imports = now["link_up"] and now["follows"][0] not in {node.get("ip") for node in nodes}
    if not (now["role"] == "primary" or imports or module.check_mode):
        module.fail_json(msg=f"primary: {primary['pod']} is not a primary")
    if any(node.get("pod") == primary["pod"] for node in nodes):
        module.fail_json(msg=f"nodes: {primary['pod']} cannot follow itself")
    done = on_each_node(module, lambda session: follow(session, module.params, module.check_mode))
    module.exit_json(changed=any(done.values()), attached=[pod for pod in done if done[pod]])


if __name__ == "__main__":
    main()
