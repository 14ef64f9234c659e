"""Set for how many replicas the commits of a MySQL primary wait."""

from __future__ import annotations

DOCUMENTATION = r"""
module: mysql_require_acks
short_description: Make commits wait for replicas
description:
  - Also turns on again every setting that makes a commit durable.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.mysql
options:
  pod:
    description: The pod of the primary.
    type: str
    required: true
  acks:
    description: The number of replicas. It may not be less than the record says.
    type: int
    required: true
"""

EXAMPLES = r"""
- name: Make commits wait for replicas
  rolecall.ops.mysql_require_acks:
    namespace: shop
    password: "{{ password }}"
    pod: shop-mysql-0-0
    acks: 2
"""

RETURN = r"""
deferred:
  description: Why that is not possible yet.
  returned: when it is not safe now
  type: str
"""

from ..module_utils.mysql import actions, guards
from ..module_utils.mysql.client import mysql_module, open_session
from ..module_utils.mysql.survey import named, survey_of
from ..module_utils.refusals import stop_if_refused


def main() -> None:
    module = mysql_module(pod={"type": "str", "required": True}, acks={"type": "int", "required": True})
    pod, acks = module.params["pod"], module.params["acks"]
    with survey_of(module, pod) as survey:
        group = survey.ask([pod])
    stop_if_refused(module, guards.refuse_acks(group, pod, acks))
    node = named(group, pod)
    differs = node["acks"] != acks or not node["durable"]
    if differs and not module.check_mode:
        with open_session(module, node) as session:
            actions.require_acks(session, acks)
    module.exit_json(changed=differs)


if __name__ == "__main__":
    main()
