---
# Generated from plugins/filter/backup_guard.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: deleted_store
  short_description: What is known of a deleted store, in the form of its resource, from `pod_settings_patches`
  description:
  - What is known of a deleted store, in the form of its resource, from `pod_settings_patches`.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `pvcs` here. The backup PVC and the temporary one, as far
        as they exist and are ours.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ pvcs | rolecall.ops.deleted_store }}"'
RETURN:
  _value:
    description: What is known of a deleted store, in the form of its resource, from `pod_settings_patches`.
    type: dict
