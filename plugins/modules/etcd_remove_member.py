"""Remove a member from the cluster permanently."""

from __future__ import annotations

DOCUMENTATION = r"""
module: etcd_remove_member
short_description: Remove a member
description:
  - The member can never rejoin with its ID or its data.
  - Removing a voter that serves is deferred while another voter does not, or while no other voter has a PVC that will
    outlast its pod. Removing one that does not serve is deferred if the quorum may depend on it.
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
from ..module_utils.etcd.guards import refuse_removal
from ..module_utils.etcd.survey import survey_via
from ..module_utils.refusals import stop_if_refused


def main() -> None:
    module = etcd_module_with_via(id={"type": "str", "required": True})
    if module.params["id"] == module.params["via"]["id"]:
        module.fail_json(msg="id: a member cannot remove itself; name another one in via")
    with open_session(module) as session:
        listed = any(member["id"] == module.params["id"] for member in session.members())
        if listed:
            stop_if_refused(module, refuse_removal(survey_via(module, session), module.params["id"]))
        if listed and not module.check_mode:
            session.call("cluster/member/remove", ID=to_decimal(module.params["id"]))
    module.exit_json(changed=listed)


if __name__ == "__main__":
    main()
