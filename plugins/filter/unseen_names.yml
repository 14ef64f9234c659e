---
# Generated from plugins/filter/store_objects.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: unseen_names
  short_description: Lookup arguments for each line `API-VERSION KIND NAME` of `wanted` that names none of the `own`
    objects
  description:
  - Lookup arguments for each line `API-VERSION KIND NAME` of `wanted` that names none of the `own` objects.
  positional: _input, own
  options:
    _input:
      description: The value that is piped in, called `wanted` here. Lookup arguments for each line `API-VERSION
        KIND NAME` of `wanted` that names none of the `own` objects.
      type: str
      required: true
    own:
      description: Lookup arguments for each line `API-VERSION KIND NAME` of `wanted` that names none of the `own`
        objects.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ wanted | rolecall.ops.unseen_names(own) }}"'
RETURN:
  _value:
    description: Lookup arguments for each line `API-VERSION KIND NAME` of `wanted` that names none of the `own`
      objects.
    type: list
    elements: dict
