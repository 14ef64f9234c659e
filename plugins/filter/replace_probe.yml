---
# Generated from plugins/filter/pod_template.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: replace_probe
  short_description: Gives a container another readiness probe, unless the user has set one
  description:
  - Gives a container another readiness probe, unless the user has set one. The checksum does not change.
  positional: _input, container, probe, user_template
  options:
    _input:
      description: The value that is piped in, called `workload` here. A StatefulSet's manifest, from `override_pod`.
      type: dict
      required: true
    container:
      description: The container's name.
      type: str
      required: true
    probe:
      description: The whole probe.
      type: dict
      required: true
    user_template:
      description: The user's own partial pod template, such as spec.podTemplate.
      type: dict
      required: true
EXAMPLES: 'result: "{{ workload | rolecall.ops.replace_probe(container, probe, user_template) }}"'
RETURN:
  _value:
    description: Gives a container another readiness probe, unless the user has set one.
    type: dict
