"""Documentation of the options that every redis_* module takes."""


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  namespace:
    description: The namespace of the pods.
    type: str
    required: true
  username:
    description: The ACL user to log in as.
    type: str
    default: default
  password:
    description: That user's password.
    type: str
    required: true
  ca:
    description: Certificates in PEM. With them, the connection is TLS to a server that one of them has signed.
    type: str
  port:
    description: The port on which every node serves clients.
    type: int
    default: 6379
  timeout:
    description: Seconds to wait for a connection or for one reply.
    type: float
    default: 5
requirements:
  - redis
  - kubernetes, for port-forward
notes:
  - Pods are reached through the API server's port-forward, or at their own addresses when the environment has
    C(ROLECALL_POD_NETWORK=direct).
  - Works with Redis 7 and newer, and with Valkey. Supports check mode.
"""
