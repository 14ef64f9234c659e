"""Finds out, just before an action, what every pod of a cluster holds. guards.py judges the result.

The pods and their addresses come from Kubernetes, so a short or stale argument hides none.
"""

from __future__ import annotations

import json
import re
from contextlib import suppress

from ansible.module_utils.basic import AnsibleModule

from ..crashes import has_been_ready
from ..kube.api import Namespace, open_namespace
from ..kube.pods import Object, annotations_of, is_ready, is_running, not_terminating, pod_name_of
from ..waiting import concurrently
from .client import Cluster, NodeError
from .cluster_state import ClusterState
from .node_info import observe
from .topology import Node

MAX_WAIT_SECONDS = 2  # for one node. A pod on a lost Kubernetes node must not hold up a failover for long.
_POD_NAME = r"(.+)-shard-(\d+)-\d{1,2}"


def survey(module: AnsibleModule, namespace: Namespace, pod: str) -> ClusterState:
    """Returns the state of the cluster that `pod` belongs to. A terminating pod is not asked, as it is about to stop.

    Besides the answer of redis_node_info, each node has `shard`, `ready`, `has_been_ready`, its `pvc`, and `volume`,
    which is `bound`, `deleted` or `none`.
    """
    if not (parts := re.fullmatch(_POD_NAME, pod)):
        raise NodeError(f"{pod} is not the name of a RedisCluster's pod, which is NAME-shard-N-M")
    labels = {"name": "redis-cluster", "instance": parts[1], "component": "server"}
    selector = ",".join(f"app.kubernetes.io/{key}={value}" for key, value in labels.items())
    pods = {each["metadata"]["name"]: each for each in namespace.pods(selector)}
    pvcs = {pod_name_of(each): each for each in namespace.pvcs(selector)}
    members = [
        _member(name, int(found[2]), pods.get(name), pvcs.get(name))
        for name in sorted(pods.keys() | pvcs.keys())
        if (found := re.fullmatch(_POD_NAME, name)) and found[1] == parts[1]  # not someone's copy
    ]
    cluster = Cluster(module.params | {"timeout": min(module.params["timeout"], MAX_WAIT_SECONDS)})
    nodes = concurrently(lambda member: observe(cluster, member), members)
    return ClusterState(nodes, formed=any(map(_records_formed, pvcs.values())))


def survey_around(module: AnsibleModule, pod: str) -> ClusterState:
    """The same, for a module that needs Kubernetes for nothing else."""
    with open_namespace(module) as namespace:
        return survey(module, namespace, pod)


def _member(name: str, shard: int, pod: Object | None, pvc: Object | None) -> Node:
    running = bool(pod and is_running(pod))
    bound = bool(pvc and pvc["spec"].get("volumeName"))
    return {
        "pod": name,
        "shard": shard,
        "ip": pod["status"]["podIP"] if pod and running else None,
        "ready": bool(pod and running and is_ready(pod)),
        "has_been_ready": bool(pod and has_been_ready(pod)),
        "pvc": pvc,
        "volume": "none" if not (pvc and bound) else "bound" if not_terminating(pvc) else "deleted",
    }


def _records_formed(pvc: Object) -> bool:
    with suppress(ValueError, AttributeError):
        return bool(json.loads(annotations_of(pvc).get("rolecall.dev/record", "{}")).get("formed"))
    return True  # a damaged record proves nothing
