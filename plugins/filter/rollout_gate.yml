---
# Generated from plugins/filter/maintenance.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: rollout_gate
  short_description: Returns `allowed`, whether the maintenance window is `open`, and what to report if restarts
    must wait
  description:
  - Returns `allowed`, whether the maintenance window is `open`, and what to report if restarts must wait.
  - An invalid window counts as closed, and `problems` says why.
  positional: _input, has_turn, now
  options:
    _input:
      description: The value that is piped in, called `spec` here. The spec of the custom resource.
      type: dict
      required: true
    has_turn:
      description: See the description above.
      type: bool
      required: true
    now:
      description: The current time, in seconds since the Unix epoch.
      type: float
      required: true
EXAMPLES: 'result: "{{ spec | rolecall.ops.rollout_gate(has_turn, now) }}"'
RETURN:
  _value:
    description: Returns `allowed`, whether the maintenance window is `open`, and what to report if restarts must
      wait.
    type: dict
