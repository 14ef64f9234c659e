---
# Generated from plugins/filter/store_objects.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: own_objects
  short_description: The objects in `found` that belong to the store
  description:
  - The objects in `found` that belong to the store.
  - '`identity` has the resource''s `kind`, `group` and `name`, its `label` (the value of app.kubernetes.io/name),
    and `names`: a regular expression for the names of its objects.'
  positional: _input, identity
  options:
    _input:
      description: The value that is piped in, called `found` here. The objects in `found` that belong to the store.
      type: list
      elements: dict
      required: true
    identity:
      description: '`identity` has the resource''s `kind`, `group` and `name`, its `label` (the value of app.kubernetes.io/name),
        and `names`: a regular expression for the names of its objects.'
      type: dict
      required: true
EXAMPLES: 'result: "{{ found | rolecall.ops.own_objects(identity) }}"'
RETURN:
  _value:
    description: The objects in `found` that belong to the store.
    type: list
    elements: dict
