"""Let the recorded primary of a MySQLCluster take writes, once enough replicas have all its transactions."""

from __future__ import annotations

DOCUMENTATION = r"""
module: mysql_open
short_description: Make the primary writable
description:
  - This is the only module that makes a new or restarted server writable. It does that last, when commits already wait
    for replicas.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.mysql
options:
  pod:
    description: The pod of the primary.
    type: str
    required: true
  acks:
    description: For how many replicas a commit must wait. It may not be less than the record says.
    type: int
    required: true
  replicas:
    description: The pods that may be replicating from it. Only these are asked.
    type: list
    required: true
    elements: str
"""

EXAMPLES = r"""
- name: Make the primary writable
  rolecall.ops.mysql_open:
    namespace: shop
    password: "{{ password }}"
    pod: shop-mysql-0-0
    acks: 1
    replicas: [shop-mysql-1-0, shop-mysql-2-0]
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
from ..module_utils.refusals import Refusal, stop_if_refused
from ..module_utils.waiting import wait_until

WAIT_SECONDS = 3


def main() -> None:
    module = mysql_module(
        pod={"type": "str", "required": True},
        acks={"type": "int", "required": True},
        replicas={"type": "list", "elements": "str", "required": True},
    )
    pod, acks, replicas = (module.params[name] for name in ("pod", "acks", "replicas"))
    with survey_of(module, pod) as survey:
        groups = []

        def may_open() -> bool:
            groups.append(survey.ask([pod, *replicas]))
            return groups[-1].is_writable or not guards.refuse_opening(groups[-1], pod, acks)

        wait_until(may_open, WAIT_SECONDS if len(replicas) >= acks and not module.check_mode else 0)
    group, node = groups[-1], named(groups[-1], pod)
    if group.is_writable and node is group.primary:
        module.exit_json(changed=False)
    stop_if_refused(module, guards.refuse_opening(group, pod, acks))
    if not module.check_mode:
        with open_session(module, node) as session:
            if not actions.wait_for(session, actions.stop_receiver(session), WAIT_SECONDS):
                stop_if_refused(module, Refusal(f"{pod} is still applying what it has received"))
            actions.forget_source(session)
            actions.require_acks(session, acks)
            session.rows("SET GLOBAL read_only = OFF")
    module.exit_json(changed=True)


if __name__ == "__main__":
    main()
