---
# Generated from plugins/filter/backup_pod.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: guard_containers
  short_description: The entries of a pod template override that change the container `guard`, which no Job has
  description:
  - The entries of a pod template override that change the container `guard`, which no Job has.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `override` here. A store's spec.backup.podTemplate.
      type: dict
      required: true
EXAMPLES: 'result: "{{ override | rolecall.ops.guard_containers }}"'
RETURN:
  _value:
    description: The entries of a pod template override that change the container `guard`, which no Job has.
    type: list
    elements: dict
