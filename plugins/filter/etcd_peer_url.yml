---
# Generated from plugins/filter/etcd_members.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: etcd_peer_url
  short_description: Returns the URL at which other members reach the member with the number `index`
  description:
  - Returns the URL at which other members reach the member with the number `index`.
  positional: _input, index
  options:
    _input:
      description: The value that is piped in, called `cr` here. The whole custom resource, with its metadata, spec
        and status.
      type: dict
      required: true
    index:
      description: Returns the URL at which other members reach the member with the number `index`.
      type: int
      required: true
EXAMPLES: 'result: "{{ cr | rolecall.ops.etcd_peer_url(index) }}"'
RETURN:
  _value:
    description: Returns the URL at which other members reach the member with the number `index`.
    type: str
