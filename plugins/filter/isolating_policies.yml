---
# Generated from plugins/filter/network_policies.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: isolating_policies
  short_description: The names of the policies that limit who may connect to a pod with any of these sets of labels
  description:
  - The names of the policies that limit who may connect to a pod with any of these sets of labels.
  - Policies are additive. If one of these exists, a policy of ours that allows everyone would cancel its effect.
  positional: _input, pod_labels
  options:
    _input:
      description: The value that is piped in, called `policies` here. The NetworkPolicies of the namespace.
      type: list
      elements: dict
      required: true
    pod_labels:
      description: The labels of each pod.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ policies | rolecall.ops.isolating_policies(pod_labels) }}"'
RETURN:
  _value:
    description: The names of the policies that limit who may connect to a pod with any of these sets of labels.
    type: list
    elements: str
