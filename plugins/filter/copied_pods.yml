---
# Generated from plugins/filter/store_objects.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: copied_pods
  short_description: The names of copies of the store's pods, such as `kubectl debug --copy-to --keep-labels` makes
  description:
  - The names of copies of the store's pods, such as `kubectl debug --copy-to --keep-labels` makes.
  - A pod with a controller is left out, because the controller would replace a relabelled pod with a new one.
  positional: _input, identity
  options:
    _input:
      description: The value that is piped in, called `found` here. The pods that have the store's labels.
      type: list
      elements: dict
      required: true
    identity:
      description: The store's identity, as for `own_objects`.
      type: dict
      required: true
EXAMPLES: 'result: "{{ found | rolecall.ops.copied_pods(identity) }}"'
RETURN:
  _value:
    description: The names of copies of the store's pods, such as `kubectl debug --copy-to --keep-labels` makes.
    type: list
    elements: str
