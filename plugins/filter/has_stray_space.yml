---
# Generated from plugins/filter/workloads.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: has_stray_space
  short_description: Whether it begins or ends with white space, such as the newline that `echo` adds
  description:
  - Whether it begins or ends with white space, such as the newline that `echo` adds.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `password` here. See the description above.
      type: str
      required: true
EXAMPLES: 'result: "{{ password | rolecall.ops.has_stray_space }}"'
RETURN:
  _value:
    description: Whether it begins or ends with white space, such as the newline that `echo` adds.
    type: bool
