---
# Generated from plugins/filter/etcd_plan.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: etcd_plan
  short_description: Returns the plan
  description:
  - Returns the plan. `certificates` is a checksum of the certificates for the pods.
  - '`guard`, from etcd_upgrade, has the limits that an upgrade puts on this run: `wait` (take no step), the `version`
    that members should run, and `may_roll`, `trial` and `suspect`, which steps.Goal explains. The plan has:'
  - '`step`: the step to take. Its `action` is null if there is none'
  - '`leader`: the leader, as the modules'' `via` option. Null if there is none, or a fault blocks all steps'
  - '`cluster_id`: etcd''s cluster ID, or BOOTSTRAPPING while the first member starts'
  - '`next`: the number of the next new member'
  - '`workloads`: the members that should have a StatefulSet, with their settings'
  - '`template_verified`: the desired pod template may be given to all members'
  - '`rollout_waits`: a restart is waiting for the maintenance window or the rollout limit'
  - '`quorum`: minAvailable of the PodDisruptionBudget'
  - '`missing_cluster_id`: members whose PVC is not annotated with the cluster ID yet'
  - '`removal_cancelled`: members whose PVC is annotated as removed, but which are staying'
  - '`relabel`: pods whose voter label or certificates annotation must change'
  positional: _input, k8s_state, spec, spec_valid, quota, certificates, guard
  options:
    _input:
      description: The value that is piped in, called `members` here. See the description above.
      type: list
      elements: dict
      required: true
    k8s_state:
      description: See the description above.
      type: dict
      required: true
    spec:
      description: The spec of the custom resource.
      type: dict
      required: true
    spec_valid:
      description: See the description above.
      type: bool
      required: true
    quota:
      description: See the description above.
      type: int
      required: true
    certificates:
      description: '`certificates` is a checksum of the certificates for the pods.'
      type: str
      required: true
    guard:
      description: '`guard`, from etcd_upgrade, has the limits that an upgrade puts on this run: `wait` (take no
        step), the `version` that members should run, and `may_roll`, `trial` and `suspect`, which steps.Goal explains.
        May be null.'
      type: dict
EXAMPLES: 'result: "{{ members | rolecall.ops.etcd_plan(k8s_state, spec, spec_valid, quota, certificates, guard)
  }}"'
RETURN:
  _value:
    description: Returns the plan.
    type: dict
