"""Restart a MySQL pod, unless that would stop the writes or lose the last copy of the data."""

from __future__ import annotations

DOCUMENTATION = r"""
module: mysql_restart_pod
short_description: Restart a pod of a MySQLCluster
description:
  - Asks every server first. The primary waits until it has handed over, unless it is alone. A replica waits while
    commits need it.
  - A ready pod of several is evicted, which respects the PodDisruptionBudget. Any other is deleted.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.mysql
options:
  pod:
    description: The name of the pod.
    type: str
    required: true
  uid:
    description: The UID of the pod. A newer pod of the same name is not restarted.
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Restart a pod of a MySQLCluster
  rolecall.ops.mysql_restart_pod:
    namespace: shop
    password: "{{ password }}"
    pod: shop-mysql-1-0
    uid: "{{ pod.metadata.uid }}"
"""

RETURN = r"""
deferred:
  description: Why that is not possible yet.
  returned: when it is not safe now
  type: str
"""

from ..module_utils.kube.pods import not_terminating
from ..module_utils.kube.restart import current_pod, restart_pod
from ..module_utils.mysql import guards
from ..module_utils.mysql.client import mysql_module
from ..module_utils.mysql.survey import named, survey_of
from ..module_utils.refusals import stop_if_refused


def main() -> None:
    module = mysql_module(pod={"type": "str", "required": True}, uid={"type": "str", "required": True})
    name, uid = module.params["pod"], module.params["uid"]
    with survey_of(module, name) as survey:
        if not ((pod := current_pod(survey.namespace, name, uid)) and not_terminating(pod)):
            module.exit_json(changed=False)
        group = survey.ask()
        node = named(group, name)
        stop_if_refused(module, guards.refuse_restart(group, node))
        evict = node["ready"] and node["volume"] == "bound" and len(group.nodes) > 1
        result = restart_pod(survey.namespace, name, uid, evict=evict)
    module.exit_json(**result)


if __name__ == "__main__":
    main()
