"""Delete the StatefulSet, pod and PVC of a member that has been removed."""

from __future__ import annotations

DOCUMENTATION = r"""
module: etcd_discard_member
short_description: Delete the StatefulSet, pod and PVC of a removed member
description:
  - A removed member can never rejoin, so its data is useless.
  - Fails, and deletes nothing, if O(via) still lists the member or belongs to another cluster.
  - Also fails if the PVC lacks the annotation C(rolecall.dev/removed), which the role sets before it removes a member.
    Such a PVC may have newer data than a leader that was reset to an older state.
extends_documentation_fragment: [rolecall.ops.etcd, rolecall.ops.etcd.via]
options:
  name:
    description: The name of the member's pod.
    type: str
    required: true
  node_down:
    description: Whether the pod's Kubernetes node is down. The pod is then force-deleted, as no kubelet can confirm.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Delete what is left of a removed member
  rolecall.ops.etcd_discard_member:
    namespace: shop
    via: "{{ leader }}"
    name: store-etcd-1-0
"""

from ..module_utils.etcd.client import etcd_module_with_via, open_session, to_hex
from ..module_utils.etcd.guards import refuse_discard
from ..module_utils.etcd.survey import pod_name
from ..module_utils.kube.api import open_namespace
from ..module_utils.kube.pods import not_terminating
from ..module_utils.refusals import stop_if_refused


def main() -> None:
    module = etcd_module_with_via(name={"type": "str", "required": True}, node_down={"type": "bool", "default": False})
    name = module.params["name"]
    with open_session(module) as session:
        cluster_id = to_hex(session.read()["cluster_id"])
        listed = [pod_name(entry) for entry in session.members()]
    with open_namespace(module) as namespace:
        pvc = namespace.pvc_of(name)
        stop_if_refused(module, refuse_discard(name, pvc, module.params["via"]["name"], listed, cluster_id))
        changed = namespace.delete_statefulset(name.removesuffix("-0"))
        if module.params["node_down"]:
            changed |= namespace.delete_pod(name, force=True)
        if pvc and not_terminating(pvc):
            changed |= namespace.delete_pvc(pvc)
    module.exit_json(changed=changed)


if __name__ == "__main__":
    main()
