"""Give a member's free space back to its volume."""

from __future__ import annotations

DOCUMENTATION = r"""
module: etcd_defragment
short_description: Defragment a member
description:
  - O(via) rewrites its database, and serves no clients meanwhile. The task always reports a change.
  - It is deferred while the other voters have no quorum without O(via). A cluster's only voter is defragmented.
extends_documentation_fragment: [rolecall.ops.etcd, rolecall.ops.etcd.via]
options:
  seconds:
    description: How long to wait for the operation to finish.
    type: float
    default: 300
"""

EXAMPLES = r"""
- name: Defragment a member
  rolecall.ops.etcd_defragment:
    namespace: shop
    via: "{{ leader }}"
"""

RETURN = r"""
size:
  description: The size of the member's database afterwards, in bytes.
  returned: unless deferred
  type: int
"""

from ..module_utils.etcd.client import etcd_module_with_via, open_session
from ..module_utils.etcd.guards import refuse_defragmentation
from ..module_utils.etcd.survey import survey_via
from ..module_utils.refusals import stop_if_refused


def main() -> None:
    module = etcd_module_with_via(seconds={"type": "float", "default": 300})
    with open_session(module) as session:
        stop_if_refused(module, refuse_defragmentation(survey_via(module, session), session.member["id"]))
        if not module.check_mode:
            session.set_timeout(module.params["seconds"])
            session.call("maintenance/defragment")
        size = int(session.call("maintenance/status")["dbSize"])
    module.exit_json(changed=True, size=size)


if __name__ == "__main__":
    main()
