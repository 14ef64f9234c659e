"""Take a member out of the cluster, for good."""

from __future__ import annotations

DOCUMENTATION = r"""
module: etcd_remove_member
short_description: Remove a member
description:
  - Its ID is banned and its data is useless from then on. etcd refuses a removal that would leave no quorum.
author: The rolecall maintainers
extends_documentation_fragment: [rolecall.ops.etcd, rolecall.ops.etcd.via]
options:
  id:
    description: The member, which cannot be O(via).
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Remove a member
  rolecall.ops.etcd_remove_member:
    namespace: shop
    via: "{{ leader }}"
    id: "{{ dead.id }}"
"""

RETURN = r"""
deferred:
  description: Why etcd cannot do it yet.
  returned: when it should be tried again
  type: str
"""

from ..module_utils.etcd.client import acting_module, open_session, to_decimal


def main() -> None:
    module = acting_module(id={"type": "str", "required": True})
    if module.params["id"] == module.params["via"]["id"]:
        module.fail_json(msg="id: a member cannot remove itself; name another one in via")
    with open_session(module) as session:
        listed = any(member["id"] == module.params["id"] for member in session.members())
        if listed and not module.check_mode:
            session.call("cluster/member/remove", ID=to_decimal(module.params["id"]))
    module.exit_json(changed=listed)


if __name__ == "__main__":
    main()
