"""Restart a member's pod, unless the quorum depends on it."""

from __future__ import annotations

DOCUMENTATION = r"""
module: etcd_restart_member
short_description: Restart a member, unless the quorum depends on it
description:
  - Asks every member first. The restart is deferred if the other voters would have no quorum, or if the member's PVC is
    being deleted and no other member serves.
  - Evicts the pod of a member that serves, which respects the PodDisruptionBudget. Deletes the pod of a member that
    does not serve, and that of a cluster's only voter, whose clients then wait until it is back.
extends_documentation_fragment: rolecall.ops.etcd
options:
  members:
    description:
      - All members that Kubernetes knows, each with the C(name) of its pod. Other keys are ignored.
      - They are only used to find the leader, whose own member list then counts.
    type: list
    elements: dict
    required: true
  name:
    description: The name of the pod to restart.
    type: str
    required: true
  uid:
    description: The UID of that pod. A newer pod of the same name is not restarted.
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Restart a member
  rolecall.ops.etcd_restart_member:
    namespace: shop
    members: [{name: store-etcd-0-0}, {name: store-etcd-1-0}, {name: store-etcd-2-0}]
    name: store-etcd-1-0
    uid: "{{ pod.metadata.uid }}"
"""

RETURN = r"""
deferred:
  description: Why the member cannot be restarted yet.
  returned: when the restart is not safe now, or the PodDisruptionBudget does not allow it
  type: str
"""

from ..module_utils.etcd.client import etcd_module
from ..module_utils.etcd.guards import must_evict, refuse_restart
from ..module_utils.etcd.survey import survey_from
from ..module_utils.kube.api import open_namespace
from ..module_utils.kube.pods import not_terminating
from ..module_utils.kube.restart import current_pod, restart_pod
from ..module_utils.refusals import stop_if_refused


def main() -> None:
    text = {"type": "str", "required": True}
    module = etcd_module(members={"type": "list", "elements": "dict", "required": True}, name=text, uid=text)
    name, uid = module.params["name"], module.params["uid"]
    names = [member.get("name") for member in module.params["members"]]
    if not all(names):
        module.fail_json(msg="members: each entry needs the key name")
    with open_namespace(module) as namespace:
        pod = current_pod(namespace, name, uid)
        if not (pod and not_terminating(pod)):
            module.exit_json(changed=False)
        # A member that someone added by hand goes by its peer URL, and has no pod.
        members = survey_from(module, namespace, [name, *(each for each in names if "/" not in each)])
        stop_if_refused(module, refuse_restart(members, name))
        result = restart_pod(namespace, name, uid, evict=must_evict(members, name))
    module.exit_json(**result)


if __name__ == "__main__":
    main()
