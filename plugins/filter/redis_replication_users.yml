---
# Generated from plugins/filter/redis_access.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_replication_users
  short_description: Return one replication user for each shard, all with the same password
  description:
  - Return one replication user for each shard, all with the same password.
  - A node allows a full sync only to its own shard's user (see start.sh). The users may run all other commands,
    because Valkey's atomic migration logs in to another shard as this user and replays writes there.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `layout` here. The result of `redis_layout`.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ layout | rolecall.ops.redis_replication_users }}"'
RETURN:
  _value:
    description: Return one replication user for each shard, all with the same password.
    type: list
    elements: dict
