"""Delete the PVCs of retired MySQL instances, while a primary takes writes."""

from __future__ import annotations

DOCUMENTATION = r"""
module: mysql_delete_volumes
short_description: Delete the volumes of retired instances
description:
  - Fails for the PVC of an instance that M(rolecall.ops.mysql_retire) or a restore has not retired.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.mysql
options:
  primary:
    description: The pod of the primary.
    type: str
    required: true
  pods:
    description: The pods whose PVCs to delete.
    type: list
    required: true
    elements: str
"""

EXAMPLES = r"""
- name: Delete the volumes of retired instances
  rolecall.ops.mysql_delete_volumes:
    namespace: shop
    password: "{{ password }}"
    primary: shop-mysql-0-0
    pods: [shop-mysql-3-0]
"""

RETURN = r"""
deferred:
  description: Why that is not possible yet.
  returned: when it is not safe now
  type: str
"""

from ..module_utils.mysql import guards
from ..module_utils.mysql.client import mysql_module
from ..module_utils.mysql.survey import survey_of
from ..module_utils.refusals import stop_if_refused


def main() -> None:
    module = mysql_module(
        primary={"type": "str", "required": True}, pods={"type": "list", "elements": "str", "required": True}
    )
    primary = module.params["primary"]
    with survey_of(module, primary) as survey:
        stop_if_refused(module, guards.refuse_deletion_of_old_volumes(survey.ask([primary])))
        pvcs = list(filter(None, map(survey.namespace.pvc_of, module.params["pods"])))
        retired = survey.labels | {"app.kubernetes.io/component": "replaced"}
        for pvc in pvcs:
            if not retired.items() <= pvc["metadata"].get("labels", {}).items():
                module.fail_json(msg=f"pods: {pvc['metadata']['name']} is not a retired volume of this cluster")
        deleted = [pvc for pvc in pvcs if survey.namespace.delete_pvc(pvc)]
    module.exit_json(changed=bool(deleted))


if __name__ == "__main__":
    main()
