---
# Generated from plugins/filter/api_faults.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: failure_message
  short_description: Why a task failed
  description:
  - Why a task failed. For a loop, this is the first failed item's message, not "One or more items failed".
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `result` here. See the description above.
      type: dict
      required: true
EXAMPLES: 'result: "{{ result | rolecall.ops.failure_message }}"'
RETURN:
  _value:
    description: Why a task failed.
    type: str
