---
# Generated from plugins/module_utils/kube/pods.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: must_read_nodes
  short_description: Whether the nodes must be read
  description:
  - Whether the nodes must be read. The zones in status are enough until a pod moves or is not ready.
  positional: _input, reported
  options:
    _input:
      description: The value that is piped in, called `pods` here. Pods, as the Kubernetes API returns them.
      type: list
      elements: dict
      required: true
    reported:
      description: The entries of the store's pods in its status, each with its `host` and `zone`.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ pods | rolecall.ops.must_read_nodes(reported) }}"'
RETURN:
  _value:
    description: Whether the nodes must be read.
    type: bool
