---
# Generated from plugins/filter/etcd_restore.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: etcd_restore
  short_description: Returns the restore work for this run
  description:
  - Returns the restore work for this run.
  - '`facts` has the store''s `record`, all its `pvcs`, the `requests` from restore_requests, and the `size` to
    grow to. `allowed` says that the spec is good enough to restore on, and `automatic` that it is for an automatic
    restore.'
  - The result has the `request` to carry out or null, and the `stale` seeds that no request needs. `gone_since`
    is when too few volumes were left for a quorum. The last restore is `growing` until its cluster has its full
    size. `view` is the key `restore` of etcd_view.
  positional: _input, facts, k8s_state, members, now
  options:
    _input:
      description: The value that is piped in, called `cr` here. The whole custom resource, with its metadata, spec
        and status.
      type: dict
      required: true
    facts:
      description: '`facts` has the store''s `record`, all its `pvcs`, the `requests` from restore_requests, and
        the `size` to grow to.'
      type: dict
      required: true
    k8s_state:
      description: The result of `etcd_k8s_state`.
      type: dict
      required: true
    members:
      description: The result of `etcd_members`.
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
