---
# Generated from plugins/filter/event_hooks.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: stalled_hooks
  short_description: 'Returns the new status.stalledHook: when the store last became Stalled (`since`), and the
    hooks that are `due`'
  description:
  - 'Returns the new status.stalledHook: when the store last became Stalled (`since`), and the hooks that are `due`.'
  - This is kept in status, like the condition itself, because a Stalled store may have no record or cannot write
    it.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `cr` here. The whole custom resource, with its metadata, spec
        and status.
      type: dict
      required: true
EXAMPLES: 'result: "{{ cr | rolecall.ops.stalled_hooks }}"'
RETURN:
  _value:
    description: 'Returns the new status.stalledHook: when the store last became Stalled (`since`), and the hooks
      that are `due`.'
    type: dict
