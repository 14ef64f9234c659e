---
# Generated from plugins/filter/backup_volume.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: backup_volume
  short_description: Describes a store's backup PVC, and the temporary PVC of a move
  description:
  - Describes a store's backup PVC, and the temporary PVC of a move.
  positional: _input, name, found
  options:
    _input:
      description: The value that is piped in, called `pvcs` here. Those of the PVCs NAME and NAME-move that exist.
      type: list
      elements: dict
      required: true
    name:
      description: The name of the backup PVC.
      type: str
      required: true
    found:
      description: Their PersistentVolumes, and the nodes from `node_queries`.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ pvcs | rolecall.ops.backup_volume(name, found) }}"'
RETURN:
  _value:
    description: The facts.
    type: dict
    contains:
      pvc:
        description: The backup PVC, or null. It has `name`, `uid`, `bound`, `terminating`, `cordoned` (the name
          of the cordoned node that it is tied to, or null), `node_is_gone`, the `guard_id` of that node, `template`,
          to create a PVC like it, and `copy_name`, for the Jobs that fill it. That has its UID, so that no other
          copy's result counts for it.
      temporary:
        description: The same for the temporary PVC, or null.
      is_original:
        description: '`pvc` is the PVC that `temporary` is a copy of.'
      is_copied:
        description: '`temporary` has every file, and may be the only PVC that has.'
      taken:
        description: The names of the PVCs among those two that belong to something else.
      guards:
        description: For each node that one of the two is tied to, a short `id` and the volume's `affinity`.
