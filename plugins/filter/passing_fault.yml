---
# Generated from plugins/filter/api_faults.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: passing_fault
  short_description: Returns the message of a failed task if its API error is transient and worth a retry, otherwise
    ""
  description:
  - Returns the message of a failed task if its API error is transient and worth a retry, otherwise "".
  - A conflict, a 429 and a 5xx are transient.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `result` here. The result of a task or a loop, such as `ansible_failed_result`.
      type: dict
      required: true
EXAMPLES: 'result: "{{ result | rolecall.ops.passing_fault }}"'
RETURN:
  _value:
    description: Returns the message of a failed task if its API error is transient and worth a retry, otherwise
      "".
    type: str
