---
# Generated from plugins/filter/redis_settings.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_with_settings
  short_description: Add `wanted_settings` and the external address to each member
  description:
  - Add `wanted_settings` and the external address to each member. `tls` is the name of the current certificate.
  positional: _input, settings, hostnames, external, tls
  options:
    _input:
      description: The value that is piped in, called `members` here. The members, from `redis_members`.
      type: list
      elements: dict
      required: true
    settings:
      description: The result of `redis_settings`.
      type: dict
      required: true
    hostnames:
      description: The result of `redis_hostnames`.
      type: dict
      required: true
    external:
      description: Whether externalAccess is enabled.
      type: bool
      required: true
    tls:
      description: '`tls` is the name of the current certificate. May be null.'
      type: str
      required: true
EXAMPLES: 'result: "{{ members | rolecall.ops.redis_with_settings(settings, hostnames, external, tls) }}"'
RETURN:
  _value:
    description: Add `wanted_settings` and the external address to each member.
    type: list
    elements: dict
