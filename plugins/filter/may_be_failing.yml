---
# Generated from plugins/filter/api_faults.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: may_be_failing
  short_description: Whether the status shows that the last run failed
  description:
  - Whether the status shows that the last run failed. Stalled counts too, because its reason may hide a failure.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `cr` here. The whole custom resource, with its metadata, spec
        and status.
      type: dict
      required: true
EXAMPLES: 'result: "{{ cr | rolecall.ops.may_be_failing }}"'
RETURN:
  _value:
    description: Whether the status shows that the last run failed.
    type: bool
