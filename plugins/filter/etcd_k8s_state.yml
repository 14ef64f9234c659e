---
# Generated from plugins/filter/etcd_members.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: etcd_k8s_state
  short_description: Returns what Kubernetes knows about the cluster and its members, before etcd is asked
  description:
  - Returns what Kubernetes knows about the cluster and its members, before etcd is asked.
  - '`objects` has the members'' `pods`, `pvcs` and `statefulsets`, the data of the `state_configmap`, and the `nodes`
    (null if they were not read). `all_pvcs` also has the PVCs that a restore creates or leaves behind, so that
    their member numbers are not used again. `cluster_id` comes from the store''s record: it shows that the cluster
    was bootstrapped even if all its volumes are lost. `formed`, also from the record, says that it has admitted
    clients.'
  - 'In the result, `next` is the next free member number, and `hostnames` are the names for the peer certificate:
    those of the current members and of the next ones to join.'
  positional: _input, cr, now
  options:
    _input:
      description: The value that is piped in, called `objects` here. `objects` has the members' `pods`, `pvcs`
        and `statefulsets`, the data of the `state_configmap`, and the `nodes` (null if they were not read).
      type: dict
      required: true
    cr:
      description: The whole custom resource, with its metadata, spec and status.
      type: dict
      required: true
    now:
      description: The current time, in seconds since the Unix epoch.
      type: float
      required: true
EXAMPLES: 'result: "{{ objects | rolecall.ops.etcd_k8s_state(cr, now) }}"'
RETURN:
  _value:
    description: Returns what Kubernetes knows about the cluster and its members, before etcd is asked.
    type: dict
