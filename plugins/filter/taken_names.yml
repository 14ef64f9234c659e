---
# Generated from plugins/filter/store_objects.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: taken_names
  short_description: An error message for each object that has a name the store needs, but belongs to something
    else
  description:
  - An error message for each object that has a name the store needs, but belongs to something else.
  positional: _input, identity
  options:
    _input:
      description: The value that is piped in, called `found` here. The objects that have the names that the store
        needs.
      type: list
      elements: dict
      required: true
    identity:
      description: The store's identity, as for `own_objects`.
      type: dict
      required: true
EXAMPLES: 'result: "{{ found | rolecall.ops.taken_names(identity) }}"'
RETURN:
  _value:
    description: An error message for each object that has a name the store needs, but belongs to something else.
    type: list
    elements: str
