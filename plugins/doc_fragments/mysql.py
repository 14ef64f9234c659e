"""Documentation of the options that every mysql_* module takes."""


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  namespace:
    description: The namespace of the pods.
    type: str
    required: true
  username:
    description: The account to log in as.
    type: str
    default: rolecall_operator
  password:
    description: The password of that account.
    type: str
    required: true
  ca:
    description: CA certificates in PEM. The module always connects with TLS, and verifies the server only with these.
    type: str
  port:
    description: The servers' port. By default the admin port 33062, or 3306 through a port-forward.
    type: int
  timeout:
    description: Seconds to wait for a connection or for one reply.
    type: float
    default: 5
requirements:
  - PyMySQL
  - kubernetes
notes:
  - A server is a dict with C(pod) and C(ip). If it also has an C(id), the server's UUID must be that.
  - Pods are reached through the API server's port-forward, or at their own addresses when the environment has
    C(ROLECALL_POD_NETWORK=direct).
  - Supports check mode.
"""

    SOURCE = r"""
options:
  source:
    description: The outside server, as the pods see it. The connection always has TLS.
    type: dict
    required: true
    suboptions:
      host: {description: Its name or address., type: str, required: true}
      port: {description: Its port., type: int, default: 3306}
      username: {description: The account to log in as., type: str, required: true}
      password: {description: The password of that account., type: str, required: true}
      verify: {description: Whether to verify it with import-ca.crt of the system Secret., type: bool, default: false}
"""
