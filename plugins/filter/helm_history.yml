---
# Generated from plugins/filter/helm_release.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: helm_history
  short_description: The numbers of the stored `revisions`, the `last` revision, and the `current` one, which is
    deployed
  description:
  - The numbers of the stored `revisions`, the `last` revision, and the `current` one, which is deployed.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `secrets` here. See the description above.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ secrets | rolecall.ops.helm_history }}"'
RETURN:
  _value:
    description: The numbers of the stored `revisions`, the `last` revision, and the `current` one, which is deployed.
    type: dict
