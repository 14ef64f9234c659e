---
# Generated from plugins/filter/store_start.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: start_progress
  short_description: A sentence on the pods that are starting
  description:
  - A sentence on the pods that are starting. Empty if all `wanted` run, or if any is missing or has a problem.
  positional: _input, wanted
  options:
    _input:
      description: The value that is piped in, called `pods` here. Pods, as the Kubernetes API returns them.
      type: list
      elements: dict
      required: true
    wanted:
      description: Empty if all `wanted` run, or if any is missing or has a problem.
      type: int
      required: true
EXAMPLES: 'result: "{{ pods | rolecall.ops.start_progress(wanted) }}"'
RETURN:
  _value:
    description: A sentence on the pods that are starting.
    type: str
