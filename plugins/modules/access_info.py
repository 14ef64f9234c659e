"""Check which resources a ServiceAccount lacks the RBAC permissions to list and watch."""

from __future__ import annotations

DOCUMENTATION = r"""
module: access_info
short_description: Check which resources a ServiceAccount may not list and watch
description:
  - It sends SelfSubjectAccessReviews as that account, so the operator must be allowed to impersonate it.
author: The rolecall maintainers
options:
  account: {description: "A user name, as in C(system:serviceaccount:shop:prometheus).", type: str, required: true}
  wanted:
    description: Pairs of a namespace and a core resource. An empty namespace means all namespaces.
    type: list
    elements: list
    required: true
"""

EXAMPLES = r"""
- name: Check that Prometheus may watch pods
  rolecall.ops.access_info:
    account: system:serviceaccount:shop:prometheus
    wanted: [[shop, pods]]
"""

RETURN = r"""
denied:
  description: The pairs for which the account lacks list or watch permission.
  returned: success
  type: list
"""

from ansible.module_utils.basic import AnsibleModule
from kubernetes import client

from ..module_utils.kube.pod_network import api_settings


def is_allowed(api: client.ApiClient, verb: str, namespace: str, resource: str) -> bool:
    review = {"spec": {"resourceAttributes": {"verb": verb, "namespace": namespace, "resource": resource}}}
    return bool(
        client.AuthorizationV1Api(api).create_self_subject_access_review(review, _request_timeout=30).status.allowed
    )


def main() -> None:
    options = {
        "account": {"type": "str", "required": True},
        "wanted": {"type": "list", "elements": "list", "required": True},
    }
    module = AnsibleModule(options, supports_check_mode=True)
    try:
        with client.ApiClient(api_settings(), "Impersonate-User", module.params["account"]) as api:
            denied = [
                pair
                for pair in module.params["wanted"]
                if not all(is_allowed(api, verb, *pair) for verb in ("list", "watch"))
            ]
    except client.ApiException as error:
        module.fail_json(msg=f"Cannot check the RBAC permissions of {module.params['account']}: {error.body}")
    module.exit_json(changed=False, denied=denied)


if __name__ == "__main__":
    main()
