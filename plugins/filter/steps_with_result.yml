---
# Generated from plugins/filter/store_report.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: steps_with_result
  short_description: Returns the steps that the run has taken
  description:
  - Returns the steps that the run has taken. One that must be retried has `deferred`, which says why.
  positional: _input, result
  options:
    _input:
      description: The value that is piped in, called `taken` here. The fact store_steps_taken.
      type: list
      elements: dict
      required: true
    result:
      description: The fact store_step_result, which the last step registered.
      type: dict
      required: true
EXAMPLES: 'result: "{{ taken | rolecall.ops.steps_with_result(result) }}"'
RETURN:
  _value:
    description: Returns the steps that the run has taken.
    type: list
    elements: dict
