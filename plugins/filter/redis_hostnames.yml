---
# Generated from plugins/filter/redis_settings.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_hostnames
  short_description: 'Return the name that each pod announces to clients: its load balancer''s address, or else
    its DNS name'
  description:
  - 'Return the name that each pod announces to clients: its load balancer''s address, or else its DNS name.'
  positional: _input, name, services, domain
  options:
    _input:
      description: The value that is piped in, called `layout` here. The result of `redis_layout`.
      type: list
      elements: dict
      required: true
    name:
      description: The name of the RedisCluster.
      type: str
      required: true
    services:
      description: The cluster's Services, or [] without externalAccess.
      type: list
      elements: dict
      required: true
    domain:
      description: What follows a pod's name in its DNS name.
      type: str
      required: true
EXAMPLES: 'result: "{{ layout | rolecall.ops.redis_hostnames(name, services, domain) }}"'
RETURN:
  _value:
    description: 'Return the name that each pod announces to clients: its load balancer''s address, or else its
      DNS name.'
    type: dict
