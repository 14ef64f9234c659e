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
      description: The value that is piped in, called `secrets` here. The Secrets that the store's spec refers to.
      type: list
      elements: dict
      required: true
    auth:
      description: The store's spec.auth.
      type: dict
      required: true
    identity:
      description: The store's identity, as for `own_objects`.
      type: dict
      required: true
EXAMPLES: 'result: "{{ secrets | rolecall.ops.password_of_another_store(auth, identity) }}"'
RETURN:
  _value:
    description: An error message if the store would default to Secret NAME-auth, but a store of another kind generated
      that.
    type: list
    elements: str
