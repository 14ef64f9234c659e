---
# Generated from plugins/filter/redis_members.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_needs_k8s_nodes
  short_description: Return whether this run must read the Kubernetes Nodes, because a pod is new or not ready
  description:
  - Return whether this run must read the Kubernetes Nodes, because a pod is new or not ready.
  positional: _input, cr
  options:
    _input:
      description: The value that is piped in, called `pods` here. Pods, as the Kubernetes API returns them.
      type: list
      elements: dict
      required: true
    cr:
      description: The whole custom resource, with its metadata, spec and status.
      type: dict
      required: true
EXAMPLES: 'result: "{{ pods | rolecall.ops.redis_needs_k8s_nodes(cr) }}"'
RETURN:
  _value:
    description: Return whether this run must read the Kubernetes Nodes, because a pod is new or not ready.
    type: bool
