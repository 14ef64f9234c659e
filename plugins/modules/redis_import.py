"""Make a server follow a Redis outside the store."""

from __future__ import annotations

DOCUMENTATION = r"""
module: redis_import
short_description: Make a server of a Redis copy and follow an outside server
description:
  - The server loses its own data, so the module fails for a primary that has keys.
  - It always takes a full copy, since what it has from another pod may lack commands which that one could not run.
  - The connection to the source does not use TLS.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.redis
options:
  nodes:
    description: The server, with C(pod), C(ip) and C(id).
    type: list
    elements: dict
    required: true
  source:
    description: The C(host) and C(port) of the outside server, and the C(username) to log in as, if any.
    type: dict
    required: true
  source_password:
    description: The password at the outside server. Empty if it needs none.
    type: str
    default: ""
"""

EXAMPLES = r"""
- name: Make a server of a Redis copy and follow an outside server
  rolecall.ops.redis_import:
    namespace: shop
    password: "{{ password }}"
    nodes: ["{{ redis.primary }}"]
    source: {host: old-redis-master, port: 6379}
    source_password: "{{ old_password }}"
"""

RETURN = r"""
{}
"""

from typing import Any

from ..module_utils.redis.client import NodeError, RedisSession, node_module, on_each_node
from ..module_utils.redis_replication import actions
from ..module_utils.redis_replication.server_info import info_of


def follow_source(session: RedisSession, params: dict[str, Any], check_mode: bool) -> bool:
    session.verify()
    source, now = params["source"], actions.state(session)
    if now["role"] == "primary" and info_of(session, "keyspace"):
        raise NodeError(f"{session.node['pod']} is a primary with keys, which an import would erase")
    login = {"masteruser": source.get("username") or "", "masterauth": params["source_password"]}
    login |= {"tls-replication": "no"} if params["ca"] else {}
    address = [source["host"], int(source["port"])]
    if session.settings(list(login)) == login and now["follows"] == address:
        return False
    if not check_mode:
        session.call("CONFIG", "SET", *(part for setting in login.items() for part in setting))
        new_history = [] if now["follows"] == address else [("REPLICAOF", "NO", "ONE")]
        session.pipeline(*new_history, ("REPLICAOF", *address))
    return True


def main() -> None:
    secret = {"type": "str", "default": "", "no_log": True}
    module = node_module(source={"type": "dict", "required": True}, source_password=secret)
    done = on_each_node(module, lambda session: follow_source(session, module.params, module.check_mode))
    module.exit_json(changed=any(done.values()))


if __name__ == "__main__":
    main()
