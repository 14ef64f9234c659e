---
# Generated from plugins/filter/redis_volumes.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_on_volumes
  short_description: Returns the StatefulSet with its volume `data` renamed, also in the mounts that spec.podTemplate
    has added
  description:
  - Returns the StatefulSet with its volume `data` renamed, also in the mounts that spec.podTemplate has added.
  positional: _input, name
  options:
    _input:
      description: The value that is piped in, called `statefulset` here. See the description above.
      type: dict
      required: true
    name:
      description: The `name` from `redis_volumes`.
      type: str
      required: true
EXAMPLES: 'result: "{{ statefulset | rolecall.ops.redis_on_volumes(name) }}"'
RETURN:
  _value:
    description: Returns the StatefulSet with its volume `data` renamed, also in the mounts that spec.podTemplate
      has added.
    type: dict
