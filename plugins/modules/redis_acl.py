"""Set the ACL users of running servers."""

from __future__ import annotations

DOCUMENTATION = r"""
module: redis_acl
short_description: Make the ACL users of each node match a file
description:
  - Sets each user on every node, and removes all others but C(rolecall-start), which describes the volume of a Redis.
    Redis does not replicate users, and a mounted ACL file is updated only after a delay.
  - The last line is applied last. If that is a user whose password is a checksum of the other lines, its password shows
    that a node has all of them.
  - It refuses lines without O(username), since the operator could then never log in again to heal the cluster.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.redis
options:
  nodes:
    description: >-
      The nodes, each with C(pod), C(ip) and C(id). The optional C(more_rules) maps user names to extra rules for that
      node.
    type: list
    elements: dict
    required: true
  lines:
    description: The lines of the ACL file.
    type: list
    elements: str
    required: true
"""

EXAMPLES = r"""
- name: Make the ACL users of each node match a file
  rolecall.ops.redis_acl:
    namespace: shop
    password: "{{ password }}"
    nodes: "{{ all_nodes }}"
    lines: "{{ acl.lines }}"
  no_log: true
"""

RETURN = r"""
updated:
  description: The pods whose users changed.
  returned: success
  type: list
"""

from ..module_utils.redis.client import RedisSession, node_module, on_each_node
from ..module_utils.redis_replication.server_info import START_USER


def update(session: RedisSession, users: dict[str, list[str]], check_mode: bool) -> bool:
    session.verify()
    more = session.node.get("more_rules", {})
    users = {name: [*rules, *more.get(name, [])] for name, rules in users.items()}
    *others, last = users
    if check_mode:
        return bool(more) or [f"#{digest}" for digest in session.user(last).get("passwords", [])] != users[last][-1:]
    before = session.call("ACL", "LIST")
    removals = [("ACL", "DELUSER", name) for name in session.call("ACL", "USERS") if name not in (*users, START_USER)]
    # One SETUSER applies `reset` and the new rules atomically, so no login fails in between.
    session.pipeline(*(("ACL", "SETUSER", name, "reset", *users[name]) for name in others), *removals)
    session.call("ACL", "SETUSER", last, "reset", *users[last])
    return bool(session.call("ACL", "LIST") != before)


def main() -> None:
    module = node_module(lines={"type": "list", "elements": "str", "required": True, "no_log": True})
    users = {name: rules for _, name, *rules in map(str.split, module.params["lines"])}
    if module.params["username"] not in users:
        module.fail_json(msg=f"lines: there is none for the user {module.params['username']}, which would be removed")
    done = on_each_node(module, lambda session: update(session, users, module.check_mode))
    module.exit_json(changed=any(done.values()), updated=[pod for pod in done if done[pod]])


if __name__ == "__main__":
    main()
