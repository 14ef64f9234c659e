---
# Generated from plugins/filter/store_start.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: start_progress
  short_description: A sentence on the pods that are starting
  description:
  - A sentence on the pods that are starting. Empty if all are running, or if any has a problem to look into.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `pods` here. Pods, as the Kubernetes API returns them.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ pods | rolecall.ops.start_progress }}"'
RETURN:
  _value:
    description: A sentence on the pods that are starting.
    type: str
