"""Take an instance out of a MySQLCluster, and keep its volume for a while."""

from __future__ import annotations

DOCUMENTATION = r"""
module: mysql_retire
short_description: Retire an instance of a MySQLCluster
description:
  - Asks every server first. Another pod must be the primary, and commits must not need this one.
  - Labels the PVC C(app.kubernetes.io/component=replaced), and deletes the StatefulSet. The role adds a new instance if
    the spec asks for one.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.mysql
options:
  pod:
    description: The pod of the instance.
    type: str
    required: true
  keep_seconds:
    description: For how long its PVC is kept.
    type: int
    required: true
  reason:
    description: Why it is retired. This goes into the PVC's annotations.
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Retire an instance of a MySQLCluster
  rolecall.ops.mysql_retire:
    namespace: shop
    password: "{{ password }}"
    pod: shop-mysql-1-0
    keep_seconds: 86400
    reason: it has diverged
"""

RETURN = r"""
keep_until:
  description: When the PVC may be deleted.
  returned: unless deferred
  type: str
deferred:
  description: Why that is not possible yet.
  returned: when it is not safe now
  type: str
"""

from datetime import UTC, datetime, timedelta

from ..module_utils.mysql import guards
from ..module_utils.mysql.client import mysql_module
from ..module_utils.mysql.survey import KEEP_UNTIL, REPLACED_BECAUSE, named, survey_of
from ..module_utils.refusals import stop_if_refused


def main() -> None:
    text = {"type": "str", "required": True}
    module = mysql_module(pod=text, reason=text, keep_seconds={"type": "int", "required": True})
    pod = module.params["pod"]
    until = f"{datetime.now(UTC) + timedelta(seconds=module.params['keep_seconds']):%Y-%m-%dT%H:%M:%SZ}"
    with survey_of(module, pod) as survey:
        group = survey.ask()
        stop_if_refused(module, guards.refuse_retirement(group, named(group, pod)))
        if pvc := survey.pvcs.get(pod):
            notes = {KEEP_UNTIL: until, REPLACED_BECAUSE: module.params["reason"]}
            survey.namespace.mark_pvc(pvc, {"app.kubernetes.io/component": "replaced"}, notes)
        stopped = survey.namespace.delete_statefulset(pod.removesuffix("-0"))
    module.exit_json(changed=bool(pvc or stopped), keep_until=until)


if __name__ == "__main__":
    main()
