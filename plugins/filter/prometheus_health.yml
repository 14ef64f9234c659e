---
# Generated from plugins/filter/prometheus.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: prometheus_health
  short_description: The Ready condition to report
  description:
  - The Ready condition to report.
  positional: _input, pods, outdated, files
  options:
    _input:
      description: The value that is piped in, called `statefulset` here. See the description above.
      type: dict
      required: true
    pods:
      description: Pods, as the Kubernetes API returns them.
      type: list
      elements: dict
      required: true
    outdated:
      description: See the description above.
      type: list
      elements: dict
      required: true
    files:
      description: See the description above.
      type: dict
      required: true
EXAMPLES: 'result: "{{ statefulset | rolecall.ops.prometheus_health(pods, outdated, files) }}"'
RETURN:
  _value:
    description: The Ready condition to report.
    type: dict
