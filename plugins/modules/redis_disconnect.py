"""Close connections to the servers of a Redis."""

from __future__ import annotations

DOCUMENTATION = r"""
module: redis_disconnect
short_description: Disconnect the clients of a server, or its silent replicas
description:
  - The connections of rolecall's own users stay open.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.redis
options:
  nodes:
    description: The servers, each with C(pod), C(ip) and C(id).
    type: list
    elements: dict
    required: true
  who:
    description: Whose connections to close. A silent replica is one that has acknowledged nothing for three seconds.
    type: str
    choices: [clients, silent_replicas]
    required: true
"""

EXAMPLES = r"""
- name: Disconnect the clients of a server, or its silent replicas
  rolecall.ops.redis_disconnect:
    namespace: shop
    password: "{{ password }}"
    nodes: ["{{ redis.primary }}"]
    who: silent_replicas
"""

RETURN = r"""
closed:
  description: The number of connections that were closed.
  returned: success
  type: int
"""

from ..module_utils.redis.client import RedisSession, node_module, on_each_node
from ..module_utils.redis_replication import actions
from ..module_utils.redis_replication.server_info import MAX_LAG_SECONDS


def disconnect(session: RedisSession, who: str, check_mode: bool) -> int:
    session.verify()
    if who == "clients":
        commands = actions.disconnection(session)
    else:
        silent = {each["ip"] for each in actions.state(session)["replicas"] if each["lag"] > MAX_LAG_SECONDS}
        lines = session.call("CLIENT", "LIST", "TYPE", "replica").splitlines()
        links = [dict(field.split("=", 1) for field in line.split()) for line in lines]
        links = [link for link in links if link["addr"].rpartition(":")[0].strip("[]") in silent]
        commands = [("CLIENT", "KILL", "ID", link["id"]) for link in links]
    return 0 if check_mode or not commands else sum(session.pipeline(*commands))


def main() -> None:
    module = node_module(who={"type": "str", "choices": ["clients", "silent_replicas"], "required": True})
    done = on_each_node(module, lambda session: disconnect(session, module.params["who"], module.check_mode))
    module.exit_json(changed=any(done.values()), closed=sum(done.values()))


if __name__ == "__main__":
    main()
