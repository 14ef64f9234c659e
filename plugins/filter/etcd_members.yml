---
# Generated from plugins/filter/etcd_members.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: etcd_members
  short_description: Adds etcd's answers to the members of `k8s_state`, and adds the members that only etcd lists
  description:
  - Adds etcd's answers to the members of `k8s_state`, and adds the members that only etcd lists.
  - '`observed` is the result of etcd_member_info. `template` and `trust` are the pod template and the checksum
    of the CAs that every pod should have. `cordons` is the key `pods` of store_cordons, whose facts are added too.
    Besides the facts from `_member` and from that module, each member gets:'
  - '`listed`: it is in the leader''s member list. Without a leader, no member is'
  - '`started`: it has joined at least once, so that list has its client URL'
  - '`connected`: the leader has a connection to it. Null if that is not known'
  - '`foreign`: it, or its data, does not belong to the cluster as the operator knows it'
  - '`updated`: its StatefulSet has the desired pod template'
  - '`outdated`: its pod must be restarted to get the desired pod template or CAs'
  - '`template_verified`: some member runs on the same pod template, so the template works'
  - '`damaged`: it crashes because of its volume'
  - '`dead`: why it will not come back, in words, or null'
  - '`alive`: its process runs and may recover, even if it does not answer'
  - '`caught_up`: it has applied almost all that the leader has'
  positional: _input, observed, template, trust, cr, cordons
  options:
    _input:
      description: The value that is piped in, called `k8s_state` here. Adds etcd's answers to the members of `k8s_state`,
        and adds the members that only etcd lists.
      type: dict
      required: true
    observed:
      description: '`observed` is the result of etcd_member_info.'
      type: dict
      required: true
    template:
      description: '`template` and `trust` are the pod template and the checksum of the CAs that every pod should
        have.'
      type: dict
      required: true
    trust:
      description: '`template` and `trust` are the pod template and the checksum of the CAs that every pod should
        have.'
      type: str
      required: true
    cr:
      description: The whole custom resource, with its metadata, spec and status.
      type: dict
      required: true
    cordons:
      description: '`cordons` is the key `pods` of store_cordons, whose facts are added too. May be null.'
      type: dict
EXAMPLES: 'result: "{{ k8s_state | rolecall.ops.etcd_members(observed, template, trust, cr, cordons) }}"'
RETURN:
  _value:
    description: Adds etcd's answers to the members of `k8s_state`, and adds the members that only etcd lists.
    type: list
    elements: dict
