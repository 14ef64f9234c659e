"""Restart a Redis pod, unless its data or its slots would be lost."""

from __future__ import annotations

DOCUMENTATION = r"""
module: redis_restart_pod
short_description: Restart a pod of a RedisCluster or a Redis, with or without its volume
description:
  - Asks every pod with the cluster's labels first, and defers a restart that is not safe now.
  - A master waits while another master is down, while it moves a slot, and while it has replicas of which none is in
    sync. A master without replicas is restarted, and its slots are down until it is back.
  - A replica with keys, and a pod that may be serving but does not answer, wait until another pod serves their shard.
  - O(wipe), O(force) and a PVC that is being deleted need the same proof as M(rolecall.ops.redis_delete_volumes).
  - A ready pod that keeps its volume is evicted, which respects the PodDisruptionBudget. Any other pod is deleted.
    So is a pod of a cluster without replicas whose pods are all ready, since that budget may allow no eviction.
  - In a Redis, the primary waits until it has handed over, unless it is alone. A replica waits while there is no
    primary.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.redis
options:
  pod:
    description: The name of the pod.
    type: str
    required: true
  uid:
    description: The UID of the pod. A newer pod of the same name is not restarted, and keeps its PVC.
    type: str
    required: true
  wipe:
    description: Whether to delete the pod's PVC too.
    type: bool
    default: false
  force:
    description: Whether to delete the pod without waiting for its kubelet. Use it for a pod on a lost Kubernetes node.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Give a replica a new volume
  rolecall.ops.redis_restart_pod:
    namespace: shop
    password: "{{ password }}"
    pod: cache-shard-0-1
    uid: "{{ pod.metadata.uid }}"
    wipe: true
"""

RETURN = r"""
deferred:
  description: Why the pod cannot be restarted yet.
  returned: when the restart is not safe now, or the PodDisruptionBudget does not allow it
  type: str
"""

from ..module_utils.kube.api import open_namespace
from ..module_utils.kube.pods import not_terminating
from ..module_utils.kube.restart import current_pod, restart_pod
from ..module_utils.redis.client import NodeError, redis_module
from ..module_utils.redis_kinds import guarded
from ..module_utils.refusals import stop_if_refused


def main() -> None:
    text, flag = {"type": "str", "required": True}, {"type": "bool", "default": False}
    module = redis_module(pod=text, uid=text, wipe=flag, force=flag)
    name, uid, wipe, force = (module.params[option] for option in ("pod", "uid", "wipe", "force"))
    with open_namespace(module) as namespace:
        pod = current_pod(namespace, name, uid)
        if not pod or not (not_terminating(pod) or wipe or force):
            module.exit_json(changed=False)
        try:
            guards, store, nodes = guarded(module, namespace, name)
        except NodeError as error:
            module.fail_json(msg=f"pod: {error}")
        stop_if_refused(module, guards.refuse_restart(store, name, wipe=wipe, force=force))
        pvc = next(node["pvc"] for node in nodes if node["pod"] == name)
        # The PVC goes first, or the next pod could start on it. Kubernetes keeps it until this pod is gone.
        wiped = bool(wipe and pvc and not_terminating(pvc) and namespace.delete_pvc(pvc))
        result = restart_pod(namespace, name, uid, evict=guards.must_evict(store, name, wipe=wipe), force=force)
    module.exit_json(**result | {"changed": result["changed"] or wiped})


if __name__ == "__main__":
    main()
