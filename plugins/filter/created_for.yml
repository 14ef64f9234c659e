---
# Generated from plugins/filter/store_connection.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: created_for
  short_description: Returns those of the Secrets that a run has created for a resource of this kind and name
  description:
  - Returns those of the Secrets that a run has created for a resource of this kind and name.
  positional: _input, cr
  options:
    _input:
      description: The value that is piped in, called `secrets` here. Secrets as the Kubernetes API returns them.
      type: list
      elements: dict
      required: true
    cr:
      description: The resource.
      type: dict
      required: true
EXAMPLES: 'result: "{{ secrets | rolecall.ops.created_for(cr) }}"'
RETURN:
  _value:
    description: Returns those of the Secrets that a run has created for a resource of this kind and name.
    type: list
    elements: dict
