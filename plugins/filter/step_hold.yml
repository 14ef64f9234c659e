---
# Generated from plugins/filter/store_steps.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: step_hold
  short_description: Returns the `reason` and `message` of the hold that keeps a step back, or null if none does
  description:
  - Returns the `reason` and `message` of the hold that keeps a step back, or null if none does.
  positional: _input, holds, unapplied_edits
  options:
    _input:
      description: The value that is piped in, called `step` here. The variable store_step.
      type: dict
      required: true
    holds:
      description: The holds that the run has placed so far.
      type: list
      elements: dict
      required: true
    unapplied_edits:
      description: The roles whose edits are not in use, because they were made for another release. They may forbid
        a step, so every destructive step waits unless it heals.
      type: list
      elements: str
      required: true
EXAMPLES: 'result: "{{ step | rolecall.ops.step_hold(holds, unapplied_edits) }}"'
RETURN:
  _value:
    description: Returns the `reason` and `message` of the hold that keeps a step back, or null if none does.
    type: dict
