"""Announce a new member, which has no vote yet."""

from __future__ import annotations

DOCUMENTATION = r"""
module: etcd_add_learner
short_description: Add a learner
description:
  - A member with this peer URL is left as it is, since an add that timed out may have been carried out.
author: The rolecall maintainers
extends_documentation_fragment: [rolecall.ops.etcd, rolecall.ops.etcd.via]
options:
  peer_url:
    description: Where the other members will reach it.
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Add a learner
  rolecall.ops.etcd_add_learner:
    namespace: shop
    via: "{{ leader }}"
    peer_url: https://store-etcd-3-0.store-etcd-peers.shop.svc.cluster.local:2380
"""

RETURN = r"""
deferred:
  description: Why etcd cannot do it yet.
  returned: when it should be tried again
  type: str
"""

from ..module_utils.etcd.client import acting_module, open_session


def main() -> None:
    module = acting_module(peer_url={"type": "str", "required": True})
    url = module.params["peer_url"]
    with open_session(module) as session:
        missing = all(member["peer_url"] != url for member in session.members())
        if missing and not module.check_mode:
            session.call("cluster/member/add", peerURLs=[url], isLearner=True)
    module.exit_json(changed=missing)


if __name__ == "__main__":
    main()
