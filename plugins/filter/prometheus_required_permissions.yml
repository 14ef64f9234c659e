---
# Generated from plugins/filter/prometheus.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: prometheus_required_permissions
  short_description: The (namespace, resource) pairs that the server must be allowed to list and watch
  description:
  - The (namespace, resource) pairs that the server must be allowed to list and watch.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `selected` here. The monitors and PrometheusRules that the
        resource selects.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ selected | rolecall.ops.prometheus_required_permissions }}"'
RETURN:
  _value:
    description: The (namespace, resource) pairs that the server must be allowed to list and watch.
    type: list
    elements: list
