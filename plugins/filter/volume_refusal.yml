---
# Generated from plugins/filter/store_volumes.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: volume_refusal
  short_description: Returns the notice that Kubernetes has refused to expand a PVC
  description:
  - Returns the notice that Kubernetes has refused to expand a PVC.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `result` here. The result of the failed task, such as `ansible_failed_result`.
      type: dict
      required: true
EXAMPLES: 'result: "{{ result | rolecall.ops.volume_refusal }}"'
RETURN:
  _value:
    description: Returns the notice that Kubernetes has refused to expand a PVC.
    type: dict
