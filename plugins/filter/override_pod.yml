---
# Generated from plugins/filter/pod_template.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: override_pod
  short_description: Applies `override_template` to the pod template of a StatefulSet, Job or other workload
  description:
  - Applies `override_template` to the pod template of a StatefulSet, Job or other workload.
  positional: _input, overrides
  options:
    _input:
      description: The value that is piped in, called `workload` here. The workload's manifest.
      type: dict
      required: true
    overrides:
      description: Any number of partial pod templates, such as spec.podTemplate. A later one wins.
      type: dict
      required: false
EXAMPLES: 'result: "{{ workload | rolecall.ops.override_pod(overrides) }}"'
RETURN:
  _value:
    description: The manifest, with the merged pod template.
    type: dict
