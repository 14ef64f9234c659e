---
# Generated from plugins/filter/mysql_instances.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: mysql_with_new_instances
  short_description: Returns the StatefulSets of all instances while the spec is not applied
  description:
  - Returns the StatefulSets of all instances while the spec is not applied. A new one is a copy of the primary's.
  positional: _input, numbers, primary
  options:
    _input:
      description: The value that is piped in, called `existing` here. The StatefulSets that exist.
      type: list
      elements: dict
      required: true
    numbers:
      description: From `mysql_layout`.
      type: list
      elements: int
      required: true
    primary:
      description: The primary's pod, or any other text if there is none.
      type: str
      required: true
EXAMPLES: 'result: "{{ existing | rolecall.ops.mysql_with_new_instances(numbers, primary) }}"'
RETURN:
  _value:
    description: Returns the StatefulSets of all instances while the spec is not applied.
    type: list
    elements: dict
