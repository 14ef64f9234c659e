---
# Generated from plugins/filter/workloads.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: secret_texts
  short_description: The data of each Secret, decoded, by its name
  description:
  - The data of each Secret, decoded, by its name.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `found` here. Secrets, as the Kubernetes API returns them.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ found | rolecall.ops.secret_texts }}"'
RETURN:
  _value:
    description: The data of each Secret, decoded, by its name.
    type: dict
