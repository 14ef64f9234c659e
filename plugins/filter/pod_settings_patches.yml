---
# Generated from plugins/filter/backup_guard.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: pod_settings_patches
  short_description: Merge patches that keep on a backup PVC what its guard and its Jobs need to run, for when the
    store is gone
  description:
  - Merge patches that keep on a backup PVC what its guard and its Jobs need to run, for when the store is gone.
  positional: _input, store
  options:
    _input:
      description: The value that is piped in, called `pvcs` here. The backup PVC and the temporary one, as far
        as they exist and are ours.
      type: list
      elements: dict
      required: true
    store:
      description: The store's resource.
      type: dict
      required: true
EXAMPLES: 'result: "{{ pvcs | rolecall.ops.pod_settings_patches(store) }}"'
RETURN:
  _value:
    description: Merge patches that keep on a backup PVC what its guard and its Jobs need to run, for when the store
      is gone.
    type: list
    elements: dict
