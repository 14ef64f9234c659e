---
# Generated from plugins/filter/maintenance.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: rollout_gate
  short_description: Returns whether a store may restart pods for a planned change now
  description:
  - Returns whether a store may restart pods for a planned change now. Healing does not ask.
  positional: _input, has_turn, now
  options:
    _input:
      description: The value that is piped in, called `spec` here. The spec of the custom resource.
      type: dict
      required: true
    has_turn:
      description: The variable `rolecall_turn`, which is whether the operator's --max-rolling allows this rollout.
      type: bool
      required: true
    now:
      description: The current time, in seconds since the Unix epoch.
      type: float
      required: true
EXAMPLES: 'result: "{{ spec | rolecall.ops.rollout_gate(has_turn, now) }}"'
RETURN:
  _value:
    description: The answer, with the `reason`, `message` and `requeue_after` to report if restarts must wait.
    type: dict
    contains:
      allowed:
        description: Pods may be restarted now.
      open:
        description: The maintenance window is open, or there is none. An invalid window counts as closed.
      problems:
        description: An error message for an invalid window.
