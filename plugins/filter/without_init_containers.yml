---
# Generated from plugins/filter/backup_pod.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: without_init_containers
  short_description: Returns a pod template override without its changes to some init containers, and to the guard
  description:
  - Returns a pod template override without its changes to some init containers, and to the guard.
  - Merged into a Job that lacks the container, a change would add one that has no image, or one that never ends.
  positional: _input, names
  options:
    _input:
      description: The value that is piped in, called `override` here. A store's spec.backup.podTemplate.
      type: dict
      required: true
    names:
      description: The init containers that this Job does not have.
      type: list
      elements: str
      required: true
EXAMPLES: 'result: "{{ override | rolecall.ops.without_init_containers(names) }}"'
RETURN:
  _value:
    description: Returns a pod template override without its changes to some init containers, and to the guard.
    type: dict
