---
# Generated from plugins/filter/helm_release.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: helm_unready_workloads
  short_description: Returns the workloads of a release that are not ready
  description:
  - Returns the workloads of a release that are not ready.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `found` here. For each object of the release, a list with
        the live object, or [] if it is missing.
      type: list
      elements: list
      required: true
EXAMPLES: 'result: "{{ found | rolecall.ops.helm_unready_workloads }}"'
RETURN:
  _value:
    description: One item for each workload.
    type: list
    elements: dict
    contains:
      kind:
        description: Its kind.
      name:
        description: Its name.
      revision:
        description: A StatefulSet's update revision, or null.
      pods:
        description: The lookup arguments that list its pods.
