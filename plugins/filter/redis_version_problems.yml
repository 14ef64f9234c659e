---
# Generated from plugins/filter/redis_settings.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_version_problems
  short_description: Reject a version that disagrees with the image tag, or that cannot load the existing data
  description:
  - Reject a version that disagrees with the image tag, or that cannot load the existing data.
  - A server cannot load what a newer one wrote. `data_version` is the newest version that a master has run.
  positional: _input, data_version
  options:
    _input:
      description: The value that is piped in, called `spec` here. The spec of the custom resource.
      type: dict
      required: true
    data_version:
      description: '`data_version` is the newest version that a master has run. May be null.'
      type: str
      required: true
EXAMPLES: 'result: "{{ spec | rolecall.ops.redis_version_problems(data_version) }}"'
RETURN:
  _value:
    description: Reject a version that disagrees with the image tag, or that cannot load the existing data.
    type: list
    elements: str
