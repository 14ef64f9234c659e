"""Give a learner its vote."""

from __future__ import annotations

DOCUMENTATION = r"""
module: etcd_promote
short_description: Promote a learner
description:
  - O(via) must be the leader, as older followers fail to pass the request on under authentication.
author: The rolecall maintainers
extends_documentation_fragment: [rolecall.ops.etcd, rolecall.ops.etcd.via]
options:
  id:
    description: The learner.
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Promote a learner
  rolecall.ops.etcd_promote:
    namespace: shop
    via: "{{ leader }}"
    id: "{{ learner.id }}"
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
    with open_session(module) as session:
        learns = any(member["id"] == module.params["id"] and member["learner"] for member in session.members())
        if learns and not module.check_mode:
            session.call("cluster/member/promote", ID=to_decimal(module.params["id"]))
    module.exit_json(changed=learns)


if __name__ == "__main__":
    main()
