"""Finds out, just before an action, what every pod of a Redis holds. guards.py judges the result.

The pods and their addresses come from Kubernetes, so a short or stale argument hides none.
"""

from __future__ import annotations

import re

from ansible.module_utils.basic import AnsibleModule

from ..kube.api import Namespace
from ..kube.pods import Object, address_of, is_ready, keeps_data, not_terminating, pod_name_of, selected_pod
from ..redis.client import Cluster, NodeError
from ..redis.topology import Node
from ..waiting import concurrently
from .pods import LABEL, POD_NAME
from .server_info import observe

MAX_WAIT_SECONDS = 1  # for one server. A pod on a lost Kubernetes node must not hold up a failover for long.


def survey(module: AnsibleModule, namespace: Namespace, pod: str) -> list[Node]:
    """Returns the servers of the Redis that `pod` belongs to.

    Besides the answer of redis_server_info, each has `ready`, `terminating`, its `pvc`, whether that `keeps_data`, and
    whether the Service has `selected` it.
    """
    if not (parts := re.fullmatch(POD_NAME, pod)):
        raise NodeError(f"{pod} is not the name of a Redis's pod, which is NAME-redis-N")
    labels = {"name": LABEL, "instance": parts[1], "component": "server"}
    selector = ",".join(f"app.kubernetes.io/{key}={value}" for key, value in labels.items())
    pods = {each["metadata"]["name"]: each for each in namespace.pods(selector)}
    pvcs = {pod_name_of(each): each for each in namespace.pvcs(selector)}
    selected = selected_pod(namespace.service(parts[1]))
    members = [
        _member(name, pods.get(name), pvcs.get(name)) | {"selected": name == selected}
        for name in sorted(pods.keys() | pvcs.keys())
        if (found := re.fullmatch(POD_NAME, name)) and found[1] == parts[1]  # not someone's copy
    ]
    cluster = Cluster(module.params | {"timeout": min(module.params["timeout"], MAX_WAIT_SECONDS)})
    return concurrently(lambda member: observe(cluster, member), members)


def _member(name: str, pod: Object | None, pvc: Object | None) -> Node:
    return {
        "pod": name,
        "ip": address_of(pod),
        "ready": bool(pod and is_ready(pod)),
        "terminating": bool(pod and not not_terminating(pod)),
        "pvc": pvc,
        "keeps_data": keeps_data(pvc),
    }
