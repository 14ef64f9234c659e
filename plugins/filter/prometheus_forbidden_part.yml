---
# Generated from plugins/filter/prometheus.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: prometheus_forbidden_part
  short_description: A part that stands for objects that the ServiceAccount may not list, so that status shows them
  description:
  - A part that stands for objects that the ServiceAccount may not list, so that status shows them.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `name` here. What status calls those objects.
      type: str
      required: true
EXAMPLES: 'result: "{{ name | rolecall.ops.prometheus_forbidden_part }}"'
RETURN:
  _value:
    description: A part that stands for objects that the ServiceAccount may not list, so that status shows them.
    type: dict
