---
# Generated from plugins/filter/pod_template.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: override_template
  short_description: Merge overrides into a pod template, and stamp it with a checksum
  description:
  - Merge overrides into a pod template, and stamp it with a checksum. A new checksum restarts the pods.
  - 'The role''s own labels and annotations win, because selectors and the role depend on them. They are left out
    of the checksum, so a setting that is tracked by its own annotation can change without a restart. If an override
    has topology spread constraints, the role''s constraints are left out too: they matter only when a pod is scheduled.'
  positional: _input, overrides
  options:
    _input:
      description: The value that is piped in, called `template` here. The pod template that the role has rendered,
        with `metadata` and `spec`.
      type: dict
      required: true
    overrides:
      description: Any number of partial pod templates, such as spec.podTemplate. A later one wins.
      type: dict
      required: false
EXAMPLES: 'result: "{{ template | rolecall.ops.override_template(overrides) }}"'
RETURN:
  _value:
    description: The merged template, with the annotation rolecall.dev/template-checksum.
    type: dict
