---
# Generated from plugins/filter/workloads.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: has_stray_space
  short_description: Whether a password begins or ends with white space, such as the newline that `echo` adds
  description:
  - Whether a password begins or ends with white space, such as the newline that `echo` adds.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `password` here. The decoded value from a Secret.
      type: str
      required: true
EXAMPLES: 'result: "{{ password | rolecall.ops.has_stray_space }}"'
RETURN:
  _value:
    description: Whether a password begins or ends with white space, such as the newline that `echo` adds.
    type: bool
