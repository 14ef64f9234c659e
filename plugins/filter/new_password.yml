---
# Generated from plugins/filter/workloads.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: new_password
  short_description: Returns a new random password, in hexadecimal
  description:
  - Returns a new random password, in hexadecimal. Each call gives another, so store it with set_fact.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `size` here. The number of random bytes. The password has
        twice as many characters.
      type: int
      required: true
EXAMPLES: 'result: "{{ size | rolecall.ops.new_password }}"'
RETURN:
  _value:
    description: Returns a new random password, in hexadecimal.
    type: str
