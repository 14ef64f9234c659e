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
      description: The value that is piped in, called `template` here. A pod template from `override_template`.
      type: dict
      required: true
    workloads:
      description: StatefulSets or other workloads, as the Kubernetes API returns them.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ template | rolecall.ops.is_template_of(workloads) }}"'
RETURN:
  _value:
    description: Whether any of the workloads has this template, going by the checksum from `override_template`.
    type: bool
