---
# Generated from plugins/filter/backup_pod.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: job_pod_problems
  short_description: Returns an error message for each way in which a pod template override would break a backup
    or restore Job
  description:
  - Returns an error message for each way in which a pod template override would break a backup or restore Job.
  positional: _input, init_containers
  options:
    _input:
      description: The value that is piped in, called `override` here. A store's spec.backup.podTemplate.
      type: dict
      required: true
    init_containers:
      description: The names of the Job's init containers.
      type: list
      elements: str
      required: true
EXAMPLES: 'result: "{{ override | rolecall.ops.job_pod_problems(init_containers) }}"'
RETURN:
  _value:
    description: Returns an error message for each way in which a pod template override would break a backup or
      restore Job.
    type: list
    elements: str
