"""Evict a pod, which stops it only if its PodDisruptionBudget allows that."""

from __future__ import annotations

DOCUMENTATION = r"""
module: evict_pod
short_description: Evict a pod
description:
  - Unlike a deletion, an eviction respects the PodDisruptionBudget, so it is safe while a node is being drained.
  - It does not ask the servers. For the pod of a store, use M(rolecall.ops.etcd_restart_member) or
    M(rolecall.ops.redis_restart_pod).
  - Finds the API server as kubernetes.core does. Supports check mode.
author: The rolecall maintainers
options:
  namespace:
    description: The namespace of the pod.
    type: str
    required: true
  name:
    description: The name of the pod.
    type: str
    required: true
  uid:
    description: The UID of the pod. A newer pod of the same name is not evicted.
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Evict a pod
  rolecall.ops.evict_pod:
    namespace: shop
    name: "{{ pod.metadata.name }}"
    uid: "{{ pod.metadata.uid }}"
"""

RETURN = r"""
deferred:
  description: Why the pod cannot be evicted yet.
  returned: when the budget does not allow it
  type: str
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.kube.api import open_namespace
from ..module_utils.kube.restart import restart_pod


def main() -> None:
    options = {name: {"type": "str", "required": True} for name in ("namespace", "name", "uid")}
    module = AnsibleModule(argument_spec=options, supports_check_mode=True)
    with open_namespace(module) as namespace:
        result = restart_pod(namespace, module.params["name"], module.params["uid"], evict=True)
    module.exit_json(**result)


if __name__ == "__main__":
    main()
