---
# Generated from plugins/filter/api_faults.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: failure_message
  short_description: Returns why a task failed
  description:
  - Returns why a task failed. For a loop, this is the first failed item's message, not "One or more items failed".
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `result` here. The result of a task or a loop, such as `ansible_failed_result`.
      type: dict
      required: true
EXAMPLES: 'result: "{{ result | rolecall.ops.failure_message }}"'
RETURN:
  _value:
    description: Returns why a task failed.
    type: str
