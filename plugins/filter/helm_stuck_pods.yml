---
# Generated from plugins/filter/helm_release.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: helm_stuck_pods
  short_description: Finds unready StatefulSet pods of an old revision
  description:
  - Finds unready StatefulSet pods of an old revision.
  - The StatefulSet waits for them forever, so they must be deleted.
  positional: _input, pods
  options:
    _input:
      description: The value that is piped in, called `unready` here. The result of `helm_unready_workloads`.
      type: list
      elements: dict
      required: true
    pods:
      description: The pods of those workloads.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ unready | rolecall.ops.helm_stuck_pods(pods) }}"'
RETURN:
  _value:
    description: The `name`, `namespace` and `uid` of each.
    type: list
    elements: dict
