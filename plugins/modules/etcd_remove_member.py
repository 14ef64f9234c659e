"""Remove a member from the cluster permanently."""

from __future__ import annotations

DOCUMENTATION = r"""
module: etcd_remove_member
short_description: Remove a member
description:
  - The member can never rejoin with its ID or its data. etcd refuses a removal that would leave no quorum.
extends_documentation_fragment: [rolecall.ops.etcd, rolecall.ops.etcd.via]
options:
  id:
    description: The ID of the member to remove. It must not be O(via).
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

from ..module_utils.etcd.client import etcd_module_with_via, open_session, to_decimal


def main() -> None:
    module = etcd_module_with_via(id={"type": "str", "required": True})
    if module.params["id"] == module.params["via"]["id"]:
        module.fail_json(msg="id: a member cannot remove itself; name another one in via")
    with open_session(module) as session:
        listed = any(member["id"] == module.params["id"] for member in session.members())
        if listed and not module.check_mode:
            session.call("cluster/member/remove", ID=to_decimal(module.params["id"]))
    module.exit_json(changed=listed)


if __name__ == "__main__":
    main()
