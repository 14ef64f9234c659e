---
# Generated from plugins/filter/certificate_plan.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: certificate_plan
  short_description: Returns either a `refusal` message, or `writes`, `events`, `issued` and `next_change` (in seconds)
  description:
  - Returns either a `refusal` message, or `writes`, `events`, `issued` and `next_change` (in seconds).
  - Apply `writes` in order; it is safe to stop after any of them. Each call generates new keys, so store the result
    with set_fact.
  positional: _input, variables, now
  options:
    _input:
      description: The value that is piped in, called `secrets` here. See the description above.
      type: list
      elements: dict
      required: true
    variables:
      description: See the description above.
      type: dict
      required: true
    now:
      description: The current time, in seconds since the Unix epoch. May be null.
      type: int
EXAMPLES: 'result: "{{ secrets | rolecall.ops.certificate_plan(variables, now) }}"'
RETURN:
  _value:
    description: Returns either a `refusal` message, or `writes`, `events`, `issued` and `next_change` (in seconds).
    type: dict
