"""Delete the PVCs of Redis pods, unless one may have the last copy of some keys."""

from __future__ import annotations

DOCUMENTATION = r"""
module: redis_delete_volumes
short_description: Delete the PVCs of pods that are being removed from a RedisCluster or a Redis
description:
  - Asks every pod of the cluster first. It deletes nothing if one of O(pods) serves or imports a slot, is a master with
    keys, or may have keys that no remaining pod is seen to serve.
  - Kubernetes keeps each PVC until its pod is gone. So the check is made even for PVCs that are already being deleted,
    and a result without RV(deferred) means that the pods may be stopped.
author: The rolecall maintainers
extends_documentation_fragment: rolecall.ops.redis
options:
  pods:
    description: The names of the pods. They must all belong to one cluster.
    type: list
    elements: str
    required: true
"""

EXAMPLES = r"""
- name: Delete the volumes of a shard that has given away its slots
  rolecall.ops.redis_delete_volumes:
    namespace: shop
    password: "{{ password }}"
    pods: [cache-shard-3-0, cache-shard-3-1]
"""

RETURN = r"""
deleted:
  description: The pods whose PVCs it deleted.
  returned: unless deferred
  type: list
  elements: str
deferred:
  description: Why the PVCs cannot be deleted yet.
  returned: when it is not safe now
  type: str
"""

from ..module_utils.kube.api import open_namespace
from ..module_utils.kube.pods import not_terminating
from ..module_utils.redis.client import NodeError, redis_module
from ..module_utils.redis_kinds import guarded, store_name
from ..module_utils.refusals import stop_if_refused


def main() -> None:
    module = redis_module(pods={"type": "list", "elements": "str", "required": True})
    pods = module.params["pods"]
    if not pods:
        module.exit_json(changed=False, deleted=[])
    if len(set(map(store_name, pods))) > 1:
        module.fail_json(msg="pods: they must all belong to one store")
    with open_namespace(module) as namespace:
        try:
            guards, store, nodes = guarded(module, namespace, pods[0])
        except NodeError as error:
            module.fail_json(msg=f"pods: {error}")
        pvcs = {node["pod"]: node["pvc"] for node in nodes if node["pod"] in pods and node["pvc"]}
        pvcs = {pod: pvc for pod, pvc in pvcs.items() if not_terminating(pvc)}
        stop_if_refused(module, guards.refuse_volume_loss(store, pods))
        deleted = [pod for pod, pvc in pvcs.items() if namespace.delete_pvc(pvc)]
    module.exit_json(changed=bool(deleted), deleted=deleted)


if __name__ == "__main__":
    main()
