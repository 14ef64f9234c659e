"""Ask MySQL whether it accepts settings."""

from __future__ import annotations

DOCUMENTATION = r"""
module: mysql_settings_info
short_description: Check server settings without applying them
description:
  - Runs C(mysqld --validate-config) in a pod, and has that pod's server check the values that only it can judge.
  - A value that MySQL would adjust or ignore counts as refused.
author: The rolecall maintainers
options:
  namespace:
    description: The namespace of the pods.
    type: str
    required: true
  pods:
    description: Running pods of a MySQLCluster. The first in which a command can run is used.
    type: list
    elements: str
    required: true
  settings:
    description: The value of each setting, as the filter P(rolecall.ops.mysql_settings#filter) returns them.
    type: dict
    required: true
"""

EXAMPLES = r"""
- name: Check a setting
  rolecall.ops.mysql_settings_info:
    namespace: shop
    pods: [shop-mysql-1-0]
    settings: {max_connections: 500}
"""

RETURN = r"""
problems:
  description: A message for each setting that is refused.
  returned: success
  type: list
  elements: str
complete:
  description: False if the pod's server did not answer, so that not every value was checked.
  returned: success
  type: bool
"""

from functools import partial

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.kube.pod_network import execute
from ..module_utils.mysql.settings_check import check

TIMEOUT_SECONDS = 6


def main() -> None:
    options = {
        "namespace": {"type": "str", "required": True},
        "pods": {"type": "list", "elements": "str", "required": True},
        "settings": {"type": "dict", "required": True},
    }
    module = AnsibleModule(options, supports_check_mode=True)
    errors = []
    for pod in module.params["pods"]:
        run = partial(execute, module.params["namespace"], pod, "server", timeout=TIMEOUT_SECONDS)
        try:
            verdict = check(module.params["settings"], run)
        except OSError as error:
            errors.append(f"{pod}: {error}")
        else:
            module.exit_json(changed=False, problems=verdict.problems, complete=verdict.is_complete)
    module.fail_json(msg=f"The settings could not be checked in any pod. {'; '.join(errors)}")


if __name__ == "__main__":
    main()
