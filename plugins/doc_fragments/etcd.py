"""Documentation of the options that the etcd_* modules share."""


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  namespace:
    description: The namespace of the pods.
    type: str
    required: true
  tls:
    description: In PEM. Without this, the connection is plain HTTP.
    type: dict
    suboptions:
      ca:
        description: The authorities, one of which has signed the server's certificate.
        type: str
        required: true
      certificate:
        description: Ours. Under etcd's authentication it must have no common name.
        type: str
        required: true
      key:
        description: Its key.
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
  - kubernetes, for port-forward
notes:
  - Pods are reached through the API server's port-forward, or at their own addresses when the environment has
    C(ROLECALL_POD_NETWORK=direct). A member has the name of its pod.
  - IDs are hexadecimal text, as etcdctl prints them. Supports check mode.
"""

    VIA = r"""
options:
  via:
    description:
      - The member that gets the request. It must show this ID, and a quorum, first.
      - When etcd refuses for a reason that passes, such as an election, the task succeeds with that reason in
        C(deferred).
    type: dict
    required: true
    suboptions:
      name:
        description: Its pod.
        type: str
        required: true
      ip:
        description: That pod's address.
        type: str
        required: true
      id:
        description: Its ID.
        type: str
        required: true
"""
