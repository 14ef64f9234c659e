---
# Generated from plugins/filter/helm_release.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: helm_stuck_pods
  short_description: Unready StatefulSet pods of an old revision
  description:
  - Unready StatefulSet pods of an old revision. The StatefulSet waits for them forever, so they must be deleted.
  positional: _input, pods
  options:
    _input:
      description: The value that is piped in, called `unready` here. See the description above.
      type: list
      elements: dict
      required: true
    pods:
      description: Pods, as the Kubernetes API returns them.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ unready | rolecall.ops.helm_stuck_pods(pods) }}"'
RETURN:
  _value:
    description: Unready StatefulSet pods of an old revision.
    type: list
    elements: dict
