---
# Generated from plugins/filter/mysql_instances.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: mysql_statefulsets
  short_description: Returns a StatefulSet for each instance
  description:
  - Returns a StatefulSet for each instance.
  positional: _input, numbers, existing
  options:
    _input:
      description: The value that is piped in, called `model` here. The manifest of any one instance, or an existing
        StatefulSet.
      type: dict
      required: true
    numbers:
      description: From `mysql_layout`.
      type: list
      elements: int
      required: true
    existing:
      description: The StatefulSets that exist. The size in a volumeClaimTemplate is immutable, so it is kept.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ model | rolecall.ops.mysql_statefulsets(numbers, existing) }}"'
RETURN:
  _value:
    description: Returns a StatefulSet for each instance.
    type: list
    elements: dict
