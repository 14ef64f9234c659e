---
# Generated from plugins/filter/backup_volume.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: pvc_users
  short_description: Finds what mounts a backup PVC, apart from the Jobs that move it
  description:
  - Finds what mounts a backup PVC, apart from the Jobs that move it.
  positional: _input, name
  options:
    _input:
      description: The value that is piped in, called `pods` here. All pods of the namespace.
      type: list
      elements: dict
      required: true
    name:
      description: The name of the PVC.
      type: str
      required: true
EXAMPLES: 'result: "{{ pods | rolecall.ops.pvc_users(name) }}"'
RETURN:
  _value:
    description: Three lists of names.
    type: dict
    contains:
      jobs:
        description: Our backup, restore and deletion Jobs whose pods have not ended. Each starts again if it is
          deleted.
      ended:
        description: The pods of such Jobs that have ended. They keep a deleted PVC from going away.
      others:
        description: The pods that are not ours, and are on a node.
