---
# Generated from plugins/filter/redis_memory.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_with_default_maxmemory
  short_description: Set DEFAULT_MAXMEMORY, which a server starts with, from the memory limit in the merged pod
    template
  description:
  - Set DEFAULT_MAXMEMORY, which a server starts with, from the memory limit in the merged pod template.
  - The template's checksum does not change, because it already covers that limit.
  positional: _input, share
  options:
    _input:
      description: The value that is piped in, called `statefulset` here. A shard's StatefulSet manifest.
      type: dict
      required: true
    share:
      description: The fraction of the memory limit to use.
      type: float
      required: true
EXAMPLES: 'result: "{{ statefulset | rolecall.ops.redis_with_default_maxmemory(share) }}"'
RETURN:
  _value:
    description: Set DEFAULT_MAXMEMORY, which a server starts with, from the memory limit in the merged pod template.
    type: dict
