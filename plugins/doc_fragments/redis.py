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
    description: The password of that user.
    type: str
    required: true
  ca:
    description: CA certificates in PEM. If they are given, the module connects with TLS and trusts only these CAs.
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
  - kubernetes
notes:
  - Pods are reached through the API server's port-forward, or at their own addresses when the environment has
    C(ROLECALL_POD_NETWORK=direct).
  - Works with Redis 7 and newer, and with Valkey. Supports check mode.
"""
