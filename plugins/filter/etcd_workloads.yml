---
# Generated from plugins/filter/etcd_workloads.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: etcd_workloads
  short_description: Returns what the templates of the members' objects need
  description:
  - Returns what the templates of the members' objects need. It does not depend on the step that the run takes.
  - '`etcd` is from etcd_view, and `certificates` is a checksum of the certificates for the pods. `on_trial` says
    that an upgrade is rolling and can still be rolled back. The result has:'
  - '`cluster_id`: etcd''s cluster ID, or `founding` while the first members start'
  - '`members`: the members that should have a StatefulSet, with their settings'
  - '`template_verified`: the desired pod template may be given to all members'
  - '`quorum`: minAvailable of the PodDisruptionBudget'
  - '`new_objects`: the names of the PVCs and StatefulSets of the members that have never started'
  - '`missing_cluster_id`: members whose PVC is not annotated with the cluster ID yet'
  - '`could_bootstrap`: pods that were started to bootstrap the cluster, which now exists'
  - '`relabel`: pods whose voter label or certificates annotation must change'
  positional: _input, etcd, k8s_state, certificates, on_trial
  options:
    _input:
      description: The value that is piped in, called `members` here. The result of `etcd_members`.
      type: list
      elements: dict
      required: true
    etcd:
      description: '`etcd` is from etcd_view, and `certificates` is a checksum of the certificates for the pods.'
      type: dict
      required: true
    k8s_state:
      description: The result of `etcd_k8s_state`.
      type: dict
      required: true
    certificates:
      description: '`etcd` is from etcd_view, and `certificates` is a checksum of the certificates for the pods.'
      type: str
      required: true
    on_trial:
      description: '`on_trial` says that an upgrade is rolling and can still be rolled back.'
      type: bool
      required: true
EXAMPLES: 'result: "{{ members | rolecall.ops.etcd_workloads(etcd, k8s_state, certificates, on_trial) }}"'
RETURN:
  _value:
    description: Returns what the templates of the members' objects need.
    type: dict
