---
# Generated from plugins/filter/redis_moves.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_slot_moves
  short_description: Return the moves that spread the slots evenly, and the number of slots that they move
  description:
  - Return the moves that spread the slots evenly, and the number of slots that they move.
  - This only counts slots. The module redis_plan_moves also measures their size.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `masters` here. The `id`, `shard` and `slots` of each master,
        and whether it is `leaving`.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ masters | rolecall.ops.redis_slot_moves }}"'
RETURN:
  _value:
    description: Return the moves that spread the slots evenly, and the number of slots that they move.
    type: dict
