"""Documentation only: the work is done by the action plugin of the same name."""

DOCUMENTATION = """
module: mysql_call
short_description: Run a module of community.mysql against a MySQLCluster
description:
  - Finds the cluster's primary, and calls the module with the operator's login. It returns the module's result.
  - The connection uses TLS, and is verified with the cluster's CA unless C(spec.tls) is off.
  - Pods are reached through the API server's port-forward, or at their own addresses when the environment has
    C(ROLECALL_POD_NETWORK=direct).
  - In check mode the module runs in check mode, or is skipped if it has none.
author: The rolecall maintainers
options:
  cluster:
    description: The name of the MySQLCluster.
    type: str
    required: true
  namespace:
    description: Its namespace.
    type: str
    required: true
  module:
    description: The module's full name, such as V(community.mysql.mysql_query).
    type: str
    required: true
  args:
    description:
      - The module's arguments, without those for the address and TLS.
      - With C(login_user) and C(login_password), it logs in as that account instead.
    type: dict
    default: {}
  pod:
    description: The pod to connect to instead of the primary. Only read from a replica.
    type: str
  timeout:
    description: Seconds after which the task fails. The server may still finish a statement.
    type: float
    default: 20
"""

EXAMPLES = """
- name: Count the open orders
  rolecall.ops.mysql_call:
    cluster: shop
    namespace: "{{ cr.metadata.namespace }}"
    module: community.mysql.mysql_query
    args: {login_db: orders, query: SELECT COUNT(*) AS n FROM orders WHERE state = %s, positional_args: [open]}
  register: open_orders
"""

RETURN = "#"
