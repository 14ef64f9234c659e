---
# Generated from plugins/filter/api_faults.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: passing_fault
  short_description: The message of a failed task or loop item if the error is temporary and worth a retry, otherwise
    ""
  description:
  - The message of a failed task or loop item if the error is temporary and worth a retry, otherwise "".
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `result` here. See the description above.
      type: dict
      required: true
EXAMPLES: 'result: "{{ result | rolecall.ops.passing_fault }}"'
RETURN:
  _value:
    description: The message of a failed task or loop item if the error is temporary and worth a retry, otherwise
      "".
    type: str
