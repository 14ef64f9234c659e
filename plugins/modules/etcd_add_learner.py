"""Add a learner: a new member that has no vote yet."""

from __future__ import annotations

DOCUMENTATION = r"""
module: etcd_add_learner
short_description: Add a learner
description:
  - Does nothing if a member already has this peer URL, so it is safe to retry after a timeout.
extends_documentation_fragment: [rolecall.ops.etcd, rolecall.ops.etcd.via]
options:
  peer_url:
    description: The URL at which the other members will reach the learner.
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

from ..module_utils.etcd.client import etcd_module_with_via, open_session


def main() -> None:
    module = etcd_module_with_via(peer_url={"type": "str", "required": True})
    url = module.params["peer_url"]
    with open_session(module) as session:
        missing = all(member["peer_url"] != url for member in session.members())
        if missing and not module.check_mode:
            session.call("cluster/member/add", peerURLs=[url], isLearner=True)
    module.exit_json(changed=missing)


if __name__ == "__main__":
    main()
