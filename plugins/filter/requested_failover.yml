---
# Generated from plugins/filter/store_requests.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: requested_failover
  short_description: Returns what a store's runbook must know about a requested failover
  description:
  - Returns what a store's runbook must know about a requested failover.
  positional: _input, record
  options:
    _input:
      description: The value that is piped in, called `cr` here. The whole custom resource, with its metadata, spec
        and status.
      type: dict
      required: true
    record:
      description: The store's record, from the filter `store_record`.
      type: dict
      required: true
EXAMPLES: 'result: "{{ cr | rolecall.ops.requested_failover(record) }}"'
RETURN:
  _value:
    description: Two lists of pod names.
    type: dict
    contains:
      to:
        description: The pods to promote. Empty unless a request has been accepted and is not finished.
      keep:
        description: The pods that a request has left as leaders. Do not move them for a better spread.
