"""Documentation of the options that the etcd_* modules share."""


class ModuleDocFragment:
    DOCUMENTATION = r"""
author: The rolecall maintainers
options:
  namespace:
    description: The namespace of the pods.
    type: str
    required: true
  tls:
    description: The client's TLS files, in PEM format. Without them, the connection is plain HTTP.
    type: dict
    suboptions:
      ca:
        description: The CA certificates to verify the server with.
        type: str
        required: true
      certificate:
        description: The client certificate. With etcd's authentication on, it must have no common name.
        type: str
        required: true
      key:
        description: The private key of the client certificate.
        type: str
        required: true
  username:
    description: The user to log in as, if etcd asks for one. It needs the role C(root).
    type: str
    default: root
  password:
    description: That user's password.
    type: str
    default: ""
  timeout:
    description: Seconds to wait for a connection or for one reply.
    type: float
    default: 10
requirements:
  - kubernetes
notes:
  - Pods are reached through the API server's port-forward, or at their own addresses when the environment has
    C(ROLECALL_POD_NETWORK=direct). A member has the name of its pod.
  - IDs are hexadecimal text, as etcdctl prints them. Supports check mode.
"""

    VIA = r"""
options:
  via:
    description:
      - The member that gets the request, such as C(etcd.leader). The module first checks its ID and its quorum.
      - It needs the C(name) and the C(ip) of its pod, and its C(id). Other keys are ignored.
    type: dict
    required: true
notes:
  - When etcd refuses for a transient reason, such as an election, or the action is not safe now, the task succeeds
    without a change and returns that reason as the string C(deferred). Try again later.
"""
