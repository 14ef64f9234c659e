---
# Generated from plugins/filter/backup_pod.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: without_init_containers
  short_description: Drop the override's changes to these init containers
  description:
  - Drop the override's changes to these init containers.
  - Merged into a Job that lacks the container, a change would add one that has no image, or one that never ends.
  positional: _input, names
  options:
    _input:
      description: The value that is piped in, called `override` here. See the description above.
      type: dict
      required: true
    names:
      description: See the description above.
      type: list
      elements: str
      required: true
EXAMPLES: 'result: "{{ override | rolecall.ops.without_init_containers(names) }}"'
RETURN:
  _value:
    description: Drop the override's changes to these init containers.
    type: dict
