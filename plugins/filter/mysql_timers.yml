---
# Generated from plugins/filter/mysql_health.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: mysql_timers
  short_description: Return the seconds until root's old password expires, and until each kept volume does
  description:
  - Return the seconds until root's old password expires, and until each kept volume does.
  positional: _input, kept_volumes, now
  options:
    _input:
      description: The value that is piped in, called `nodes` here. The result of the module mysql_server_info.
      type: list
      elements: dict
      required: true
    kept_volumes:
      description: From the filter mysql_layout.
      type: list
      elements: dict
      required: true
    now:
      description: The current time, in seconds since the Unix epoch.
      type: float
      required: true
EXAMPLES: 'result: "{{ nodes | rolecall.ops.mysql_timers(kept_volumes, now) }}"'
RETURN:
  _value:
    description: Return the seconds until root's old password expires, and until each kept volume does.
    type: list
    elements: float
