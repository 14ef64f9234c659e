---
# Generated from plugins/filter/prometheus.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: prometheus_parts
  short_description: One part for each object
  description:
  - One part for each object. It has a `file` name with `text` and `credentials`, or else a `problem`.
  positional: _input, sources, denied, spec, image
  options:
    _input:
      description: The value that is piped in, called `selected` here. See the description above.
      type: list
      elements: dict
      required: true
    sources:
      description: See the description above.
      type: list
      elements: dict
      required: true
    denied:
      description: See the description above.
      type: list
      elements: list
      required: true
    spec:
      description: The spec of the custom resource.
      type: dict
      required: true
    image:
      description: See the description above.
      type: str
      required: true
EXAMPLES: 'result: "{{ selected | rolecall.ops.prometheus_parts(sources, denied, spec, image) }}"'
RETURN:
  _value:
    description: One part for each object.
    type: list
    elements: dict
