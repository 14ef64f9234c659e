---
# Generated from plugins/filter/backup_pod.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: job_pod_problems
  short_description: Return the spec errors of an override that would break a Job with these init containers
  description:
  - Return the spec errors of an override that would break a Job with these init containers.
  positional: _input, init_containers
  options:
    _input:
      description: The value that is piped in, called `override` here. See the description above.
      type: dict
      required: true
    init_containers:
      description: See the description above.
      type: list
      elements: str
      required: true
EXAMPLES: 'result: "{{ override | rolecall.ops.job_pod_problems(init_containers) }}"'
RETURN:
  _value:
    description: Return the spec errors of an override that would break a Job with these init containers.
    type: list
    elements: str
