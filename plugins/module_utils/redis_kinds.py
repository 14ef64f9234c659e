"""Chooses by a pod's name between the guards of a RedisCluster and of a Redis, for the modules that serve both."""

from __future__ import annotations

import re
from types import ModuleType

from ansible.module_utils.basic import AnsibleModule

from .kube.api import Namespace
from .redis import guards as cluster_guards
from .redis.survey import survey as survey_cluster
from .redis.topology import Node
from .redis_replication import guards as replication_guards
from .redis_replication.pods import POD_NAME
from .redis_replication.survey import survey as survey_replication


def guarded(module: AnsibleModule, namespace: Namespace, pod: str) -> tuple[ModuleType, object, list[Node]]:
    """Returns the guards for the pod's store, the state that they judge, and its nodes. Raises NodeError."""
    if re.fullmatch(POD_NAME, pod):
        nodes = survey_replication(module, namespace, pod)
        return replication_guards, nodes, nodes
    cluster = survey_cluster(module, namespace, pod)
    return cluster_guards, cluster, cluster.nodes


def store_name(pod: str) -> str:
    return re.sub(r"(?<=-shard)-\d+-\d+$|(?<=-redis)-\d$", "", pod)
