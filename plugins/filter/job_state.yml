---
# Generated from plugins/filter/jobs.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: job_state
  short_description: The state of the Job in `jobs`, which has one item or none
  description:
  - The state of the Job in `jobs`, which has one item or none.
  - '`phase` is Absent, Waiting, Running, Succeeded, Failed, Ending (being deleted), or Lost (it completed, but
    its pod and so its result are gone). `stuck` means that its pod cannot run. `foreign` means that a Job which
    rolecall does not manage has the name, so ours has to wait.'
  positional: _input, found
  options:
    _input:
      description: The value that is piped in, called `jobs` here. The state of the Job in `jobs`, which has one
        item or none.
      type: list
      elements: dict
      required: true
    found:
      description: See the description above.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ jobs | rolecall.ops.job_state(found) }}"'
RETURN:
  _value:
    description: The state of the Job in `jobs`, which has one item or none.
    type: dict
