---
# Generated from plugins/filter/prometheus.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: prometheus_unchecked
  short_description: The parts that promtool has not checked yet, in the form that prometheus_check_info takes
  description:
  - The parts that promtool has not checked yet, in the form that prometheus_check_info takes.
  positional: _input, stored
  options:
    _input:
      description: The value that is piped in, called `parts` here. The result of `prometheus_parts`.
      type: list
      elements: dict
      required: true
    stored:
      description: The decoded data of the configuration Secret.
      type: dict
      required: true
EXAMPLES: 'result: "{{ parts | rolecall.ops.prometheus_unchecked(stored) }}"'
RETURN:
  _value:
    description: The parts that promtool has not checked yet, in the form that prometheus_check_info takes.
    type: dict
