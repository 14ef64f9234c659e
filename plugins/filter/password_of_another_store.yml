---
# Generated from plugins/filter/store_objects.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: password_of_another_store
  short_description: An error message if the store would default to Secret NAME-auth, but a store of another kind
    generated that
  description:
  - An error message if the store would default to Secret NAME-auth, but a store of another kind generated that.
  positional: _input, auth, identity
  options:
    _input:
      description: The value that is piped in, called `secrets` here. See the description above.
      type: list
      elements: dict
      required: true
    auth:
      description: See the description above.
      type: dict
      required: true
    identity:
      description: See the description above.
      type: dict
      required: true
EXAMPLES: 'result: "{{ secrets | rolecall.ops.password_of_another_store(auth, identity) }}"'
RETURN:
  _value:
    description: An error message if the store would default to Secret NAME-auth, but a store of another kind generated
      that.
    type: list
    elements: str
