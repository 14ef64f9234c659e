---
# Generated from plugins/filter/redis_replication_health.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_replication_check
  short_description: Return an entry for `checks` of rolecall.ops.report, which repeats redis_server_summary_info
  description:
  - Return an entry for `checks` of rolecall.ops.report, which repeats redis_server_summary_info.
  - It leaves out the silent servers. The store is then not Ready, and its runs poll for them.
  positional: _input, login
  options:
    _input:
      description: The value that is piped in, called `nodes` here. The result of the module redis_server_info.
      type: list
      elements: dict
      required: true
    login:
      description: The options that the redis_* modules share.
      type: dict
      required: true
EXAMPLES: 'result: "{{ nodes | rolecall.ops.redis_replication_check(login) }}"'
RETURN:
  _value:
    description: Return an entry for `checks` of rolecall.ops.report, which repeats redis_server_summary_info.
    type: dict
