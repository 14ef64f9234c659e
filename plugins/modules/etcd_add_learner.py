"""Add a learner: a new member that has no vote yet."""

from __future__ import annotations

DOCUMENTATION = r"""
module: etcd_add_learner
short_description: Add a learner
description:
  - Does nothing if a member already has this peer URL, so it is safe to retry after a timeout.
  - etcd refuses for 5 s after any member has joined or restarted. The module waits that out.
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

import time

from ..module_utils.etcd.client import MemberError, Session, etcd_module_with_via, open_session

_WAIT_SECONDS = 5.5
_POLL_SECONDS = 0.25


def add(session: Session, url: str) -> None:
    """Asks again here, because a whole run for each try would cost more than the wait."""
    deadline = time.monotonic() + _WAIT_SECONDS
    while True:
        try:
            session.call("cluster/member/add", peerURLs=[url], isLearner=True)
            return
        except MemberError as error:
            if "unhealthy cluster" not in str(error) or time.monotonic() > deadline:
                raise
        time.sleep(_POLL_SECONDS)


def main() -> None:
    module = etcd_module_with_via(peer_url={"type": "str", "required": True})
    url = module.params["peer_url"]
    with open_session(module) as session:
        missing = all(member["peer_url"] != url for member in session.members())
        if missing and not module.check_mode:
            add(session, url)
    module.exit_json(changed=missing)


if __name__ == "__main__":
    main()
