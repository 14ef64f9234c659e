---
# Generated from plugins/filter/redis_plan.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_plan
  short_description: 'Return a plan: for each of STEPS, the input of a module or a task'
  description:
  - 'Return a plan: for each of STEPS, the input of a module or a task. A step is empty when there is nothing to
    do.'
  - '`masters` is the exception: it is filled whenever slots may move, also on an idle cluster. The role passes
    it to the filter redis_slot_moves, which decides whether to reshard. The other keys are facts, not steps: `reachable_nodes`,
    `all_masters`, the `outdated` pods, and the node IDs that are `gone` because they belong to no pod.'
  - '`consent` is the value of the accept-data-loss annotation. `fixed_settings` are the settings that only a restart
    can change.'
  positional: _input, formed, consent, acl_revision, fixed_settings
  options:
    _input:
      description: The value that is piped in, called `nodes` here. See the description above.
      type: list
      elements: dict
      required: true
    formed:
      description: See the description above.
      type: bool
      required: true
    consent:
      description: '`consent` is the value of the accept-data-loss annotation.'
      type: str
      default: ''
    acl_revision:
      description: See the description above.
      type: str
      default: ''
    fixed_settings:
      description: '`fixed_settings` are the settings that only a restart can change.'
      type: list
      elements: str
      default: []
EXAMPLES: 'result: "{{ nodes | rolecall.ops.redis_plan(formed, consent, acl_revision, fixed_settings) }}"'
RETURN:
  _value:
    description: 'Return a plan: for each of STEPS, the input of a module or a task.'
    type: dict
