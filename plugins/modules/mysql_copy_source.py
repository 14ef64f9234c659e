"""Start copying an outside MySQL server onto an empty one."""

from __future__ import annotations

DOCUMENTATION = r"""
module: mysql_copy_source
short_description: Clone the source of an import
description:
  - Checks first that the source can be cloned completely, and followed afterwards. It changes nothing on the source.
  - Returns once the copy has begun. A server that has any transaction is refused.
author: The rolecall maintainers
extends_documentation_fragment: [rolecall.ops.mysql, rolecall.ops.mysql.source]
options:
  node:
    description: The empty server.
    type: dict
    required: true
"""

EXAMPLES = r"""
- name: Clone the source of an import
  rolecall.ops.mysql_copy_source:
    namespace: shop
    password: "{{ password }}"
    node: {pod: shop-mysql-0-0, ip: 10.244.1.4}
    source: {host: old-mysql, username: mover, password: "{{ source_password }}"}
"""

RETURN = r"""
problem:
  description: Why the source cannot be copied, and what to do.
  returned: when no copy was started
  type: str
"""

from ..module_utils.mysql import outside
from ..module_utils.mysql.client import NODE_OPTION, ServerError, mysql_module, open_session
from ..module_utils.mysql.cloning import start_clone

_OWN = """
SELECT 'mysql_native_password' AS name, IF(plugin_status = 'ACTIVE', 'ON', 'OFF') AS value
FROM information_schema.plugins WHERE plugin_name = 'mysql_native_password'
UNION ALL SELECT variable_name, variable_value FROM performance_schema.global_variables WHERE variable_name IN %s
"""


def main() -> None:
    module = mysql_module(node=NODE_OPTION, source=outside.SOURCE_OPTION)
    node, donor = module.params["node"], outside.donor(module.params["source"])
    if module.check_mode:  # It runs no command in a pod.
        module.exit_json(changed=True)
    with open_session(module, node) as session:
        own = {row["name"]: row["value"] for row in session.rows(_OWN, ["version", *outside.SHARED])}
        try:
            found = outside.ask(module.params["namespace"], node["pod"], donor, with_contents=True)
            if obstacles := list(outside.obstacles(found, own)):
                module.exit_json(changed=False, problem=". ".join(obstacles))
            started = start_clone(session, donor, False)
        except (outside.SourceError, ServerError) as error:
            module.exit_json(changed=False, problem=str(error))
        except OSError as error:
            module.fail_json(msg=f"{node['pod']}: {error}")
    module.exit_json(changed=started)


if __name__ == "__main__":
    main()
