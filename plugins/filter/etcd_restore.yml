---
# Generated from plugins/filter/etcd_restore.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: etcd_restore
  short_description: Returns the restore work for this run
  description:
  - Returns the restore work for this run.
  - '`facts` has the store''s `record`, all its `pvcs`, and the EtcdRestore that is `wanted`, or null.'
  - The result has the `request` to carry out or null, and the `stale` seeds that no request needs. `gone_since`
    is when too few volumes were left for a quorum, and `grace_expired` allows an automatic restore. The last restore
    is `growing` until it is completed, which is due once its cluster has `grown` to full size.
  positional: _input, facts, k8s_state, members, now
  options:
    _input:
      description: The value that is piped in, called `cr` here. The whole custom resource, with its metadata, spec
        and status.
      type: dict
      required: true
    facts:
      description: '`facts` has the store''s `record`, all its `pvcs`, and the EtcdRestore that is `wanted`, or
        null.'
      type: dict
      required: true
    k8s_state:
      description: See the description above.
      type: dict
      required: true
    members:
      description: See the description above.
      type: list
      elements: dict
      required: true
    now:
      description: The current time, in seconds since the Unix epoch.
      type: float
      required: true
EXAMPLES: 'result: "{{ cr | rolecall.ops.etcd_restore(facts, k8s_state, members, now) }}"'
RETURN:
  _value:
    description: Returns the restore work for this run.
    type: dict
