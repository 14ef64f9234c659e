---
# Generated from plugins/filter/helm_release.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: helm_health
  short_description: The health of each workload, and of any other object that is not ready
  description:
  - The health of each workload, and of any other object that is not ready.
  - '`pods` are those of the unready workloads. They explain why a workload is not ready.'
  positional: _input, found, pods
  options:
    _input:
      description: The value that is piped in, called `objects` here. See the description above.
      type: list
      elements: dict
      required: true
    found:
      description: See the description above.
      type: list
      elements: list
      required: true
    pods:
      description: Pods, as the Kubernetes API returns them. `pods` are those of the unready workloads.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ objects | rolecall.ops.helm_health(found, pods) }}"'
RETURN:
  _value:
    description: The health of each workload, and of any other object that is not ready.
    type: list
    elements: dict
