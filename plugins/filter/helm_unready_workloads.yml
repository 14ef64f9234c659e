---
# Generated from plugins/filter/helm_release.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: helm_unready_workloads
  short_description: The workloads that are not ready
  description:
  - The workloads that are not ready. In each, `pods` has the lookup arguments that list its pods.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `found` here. See the description above.
      type: list
      elements: list
      required: true
EXAMPLES: 'result: "{{ found | rolecall.ops.helm_unready_workloads }}"'
RETURN:
  _value:
    description: The workloads that are not ready.
    type: list
    elements: dict
