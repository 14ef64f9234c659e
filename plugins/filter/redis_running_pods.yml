---
# Generated from plugins/filter/redis_members.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_running_pods
  short_description: Return the names of the pods whose server container is running, the ready ones first
  description:
  - Return the names of the pods whose server container is running, the ready ones first.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `pods` here. Pods, as the Kubernetes API returns them.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ pods | rolecall.ops.redis_running_pods }}"'
RETURN:
  _value:
    description: Return the names of the pods whose server container is running, the ready ones first.
    type: list
    elements: str
