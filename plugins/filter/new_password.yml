---
# Generated from plugins/filter/workloads.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: new_password
  short_description: '`size` random bytes, in hexadecimal'
  description:
  - '`size` random bytes, in hexadecimal.'
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `size` here. `size` random bytes, in hexadecimal.
      type: int
      required: true
EXAMPLES: 'result: "{{ size | rolecall.ops.new_password }}"'
RETURN:
  _value:
    description: '`size` random bytes, in hexadecimal.'
    type: str
