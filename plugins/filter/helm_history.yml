---
# Generated from plugins/filter/helm_release.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: helm_history
  short_description: Reads the revisions of a Helm release
  description:
  - Reads the revisions of a Helm release.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `secrets` here. The Secrets in which Helm stores the release.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ secrets | rolecall.ops.helm_history }}"'
RETURN:
  _value:
    description: The history.
    type: dict
    contains:
      revisions:
        description: The numbers of the stored revisions, in order.
      last:
        description: The last revision, or null.
      current:
        description: The revision that is deployed, or null.
