---
# Generated from plugins/filter/helm_release.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: helm_values
  short_description: The spec with the overrides applied
  description:
  - 'The spec with the overrides applied. Their keys are paths as for `helm --set`: `a.b`, `a\.b` or `name[0]`.'
  positional: _input, overrides
  options:
    _input:
      description: The value that is piped in, called `spec` here. The spec of the custom resource.
      type: dict
      required: true
    overrides:
      description: See the description above.
      type: dict
      required: true
EXAMPLES: 'result: "{{ spec | rolecall.ops.helm_values(overrides) }}"'
RETURN:
  _value:
    description: The spec with the overrides applied.
    type: dict
