"""Promote a learner to a voter."""

from __future__ import annotations

DOCUMENTATION = r"""
module: etcd_promote
short_description: Promote a learner
description:
  - O(via) must be the leader, because older followers cannot forward the request when authentication is on.
  - The promotion is deferred while the learner does not answer, because the larger quorum may need it.
extends_documentation_fragment: [rolecall.ops.etcd, rolecall.ops.etcd.via]
options:
  id:
    description: The ID of the learner.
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

from ..module_utils.etcd.client import etcd_module_with_via, open_session, to_decimal
from ..module_utils.etcd.guards import refuse_promotion
from ..module_utils.etcd.survey import survey_via
from ..module_utils.refusals import stop_if_refused


def main() -> None:
    module = etcd_module_with_via(id={"type": "str", "required": True})
    with open_session(module) as session:
        is_learner = any(member["id"] == module.params["id"] and member["learner"] for member in session.members())
        if is_learner:
            stop_if_refused(module, refuse_promotion(survey_via(module, session), module.params["id"]))
        if is_learner and not module.check_mode:
            session.call("cluster/member/promote", ID=to_decimal(module.params["id"]))
    module.exit_json(changed=is_learner)


if __name__ == "__main__":
    main()
