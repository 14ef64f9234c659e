---
# Generated from plugins/filter/helm_release.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: helm_values
  short_description: 'Returns a chart''s values: the spec with the overrides applied'
  description:
  - 'Returns a chart''s values: the spec with the overrides applied.'
  positional: _input, overrides
  options:
    _input:
      description: The value that is piped in, called `spec` here. The spec of the custom resource.
      type: dict
      required: true
    overrides:
      description: Values by their path, as for `helm --set`, such as `a.b`, `a\.b` or `name[0]`.
      type: dict
      required: true
EXAMPLES: 'result: "{{ spec | rolecall.ops.helm_values(overrides) }}"'
RETURN:
  _value:
    description: 'Returns a chart''s values: the spec with the overrides applied.'
    type: dict
