---
# Generated from plugins/filter/store_start.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: all_ready
  short_description: Whether every pod is ready
  description:
  - Whether every pod is ready.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `pods` here. Pods, as the Kubernetes API returns them.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ pods | rolecall.ops.all_ready }}"'
RETURN:
  _value:
    description: Whether every pod is ready.
    type: bool
