---
# Generated from plugins/filter/backup_guard.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: job_settings
  short_description: The part of a store's spec that decides how its backup Jobs and its guards run
  description:
  - The part of a store's spec that decides how its backup Jobs and its guards run.
  positional: _input, pod_fields
  options:
    _input:
      description: The value that is piped in, called `store` here. The store's resource, or {} if it is gone.
      type: dict
      required: true
    pod_fields:
      description: The fields that a Job copies from the servers' pod, besides its node affinity.
      type: list
      elements: str
      required: true
EXAMPLES: 'result: "{{ store | rolecall.ops.job_settings(pod_fields) }}"'
RETURN:
  _value:
    description: The part of a store's spec that decides how its backup Jobs and its guards run.
    type: dict
