---
# Generated from plugins/filter/prometheus.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: selector_text
  short_description: A label selector in the text form that kubectl and the API take
  description:
  - A label selector in the text form that kubectl and the API take.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `selector` here. A Kubernetes label selector, with `matchLabels`
        or `matchExpressions`.
      type: dict
      required: true
EXAMPLES: 'result: "{{ selector | rolecall.ops.selector_text }}"'
RETURN:
  _value:
    description: A label selector in the text form that kubectl and the API take.
    type: str
