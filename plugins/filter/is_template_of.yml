---
# Generated from plugins/filter/pod_template.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: is_template_of
  short_description: Whether any of the workloads has this template, going by the checksum from `override_template`
  description:
  - Whether any of the workloads has this template, going by the checksum from `override_template`.
  positional: _input, workloads
  options:
    _input:
      description: The value that is piped in, called `template` here. See the description above.
      type: dict
      required: true
    workloads:
      description: See the description above.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ template | rolecall.ops.is_template_of(workloads) }}"'
RETURN:
  _value:
    description: Whether any of the workloads has this template, going by the checksum from `override_template`.
    type: bool
