---
# Generated from plugins/filter/prometheus.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: prometheus_running
  short_description: The running servers, newest first
  description:
  - The running servers, newest first. During an upgrade, the newest has the version that all will have.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `pods` here. Pods, as the Kubernetes API returns them.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ pods | rolecall.ops.prometheus_running }}"'
RETURN:
  _value:
    description: The `pod`, `ip` and `image` of each.
    type: list
    elements: dict
