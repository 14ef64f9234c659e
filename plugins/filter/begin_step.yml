---
# Generated from plugins/filter/store_steps.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: begin_step
  short_description: Returns whether the step is `allowed`, the steps `taken` and `held` so far, and how the view
    was used
  description:
  - Returns whether the step is `allowed`, the steps `taken` and `held` so far, and how the view was used.
  positional: _input, run, hold
  options:
    _input:
      description: The value that is piped in, called `step` here. The variable store_step.
      type: dict
      required: true
    run:
      description: '`taken`, `held` and `view_used` from before this step, and the `result` of the previous one.'
      type: dict
      required: true
    hold:
      description: Why the step must wait, or null.
      type: dict
      required: true
EXAMPLES: 'result: "{{ step | rolecall.ops.begin_step(run, hold) }}"'
RETURN:
  _value:
    description: Returns whether the step is `allowed`, the steps `taken` and `held` so far, and how the view was
      used.
    type: dict
