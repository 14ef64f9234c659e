"""Evict a pod, which stops it only if its PodDisruptionBudget allows that."""

from __future__ import annotations

DOCUMENTATION = r"""
module: evict_pod
short_description: Evict a pod
description:
  - Unlike a deletion, an eviction respects the PodDisruptionBudget, so it is safe while a node is being drained.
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

from http import HTTPStatus

from ansible.module_utils.basic import AnsibleModule
from kubernetes import client

from ..module_utils.kube.pod_network import api_settings


def main() -> None:
    options = {name: {"type": "str", "required": True} for name in ("namespace", "name", "uid")}
    module = AnsibleModule(argument_spec=options, supports_check_mode=True)
    namespace, name, uid = (module.params[option] for option in options)
    conditions = {"preconditions": {"uid": uid}, "dryRun": ["All"] if module.check_mode else []}
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}, "deleteOptions": conditions}
    try:
        with client.ApiClient(api_settings()) as api:
            client.CoreV1Api(api).create_namespaced_pod_eviction(name, namespace, eviction, _request_timeout=30)
    except client.ApiException as error:
        if error.status in (HTTPStatus.NOT_FOUND, HTTPStatus.CONFLICT):
            module.exit_json(changed=False)
        if error.status == HTTPStatus.TOO_MANY_REQUESTS:
            module.exit_json(changed=False, deferred="the disruption budget does not allow it")
        module.fail_json(msg=f"{name} could not be evicted: {error.body}")
    module.exit_json(changed=True)


if __name__ == "__main__":
    main()
