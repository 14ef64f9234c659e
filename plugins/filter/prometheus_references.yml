---
# Generated from plugins/filter/prometheus.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: prometheus_references
  short_description: The Secrets and ConfigMaps that the monitors name
  description:
  - The Secrets and ConfigMaps that the monitors name.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `selected` here. The monitors and PrometheusRules that the
        resource selects.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ selected | rolecall.ops.prometheus_references }}"'
RETURN:
  _value:
    description: The `kind`, `namespace` and `name` of each.
    type: list
    elements: dict
