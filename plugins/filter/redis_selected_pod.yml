---
# Generated from plugins/filter/redis_replication_members.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_selected_pod
  short_description: Return the pod to which the clients' Service sends its traffic, or null
  description:
  - Return the pod to which the clients' Service sends its traffic, or null.
  positional: _input, name, volumes
  options:
    _input:
      description: The value that is piped in, called `services` here. The store's Services.
      type: list
      elements: dict
      required: true
    name:
      description: The name of the Redis.
      type: str
      required: true
    volumes:
      description: Names the store's data. A pod that was selected for other data, as before a restore, does not
        count.
      type: str
      required: true
EXAMPLES: 'result: "{{ services | rolecall.ops.redis_selected_pod(name, volumes) }}"'
RETURN:
  _value:
    description: Return the pod to which the clients' Service sends its traffic, or null.
    type: str
