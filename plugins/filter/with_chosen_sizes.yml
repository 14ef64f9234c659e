---
# Generated from plugins/filter/store_volumes.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: with_chosen_sizes
  short_description: Returns the resource with the sizes that the operator has chosen, in spec.shards and spec.storage.size
  description:
  - Returns the resource with the sizes that the operator has chosen, in spec.shards and spec.storage.size.
  positional: _input, record
  options:
    _input:
      description: The value that is piped in, called `cr` here. The whole custom resource, with its metadata, spec
        and status.
      type: dict
      required: true
    record:
      description: The store's record. By default, the copy of it on the resource. May be null.
      type: dict
EXAMPLES: 'result: "{{ cr | rolecall.ops.with_chosen_sizes(record) }}"'
RETURN:
  _value:
    description: Returns the resource with the sizes that the operator has chosen, in spec.shards and spec.storage.size.
    type: dict
