---
# Generated from plugins/filter/store_requests.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: store_requests
  short_description: Returns the state of the restart and the failover that the store's annotations ask for
  description:
  - Returns the state of the restart and the failover that the store's annotations ask for.
  positional: _input, record, health, facts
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
    health:
      description: The fact store_health.
      type: dict
      required: true
    facts:
      description: The store's `pods`, its failover `groups` as this run has last observed them, and `now`.
      type: dict
      required: true
EXAMPLES: 'result: "{{ cr | rolecall.ops.store_requests(record, health, facts) }}"'
RETURN:
  _value:
    description: What to store and to report.
    type: dict
    contains:
      record:
        description: The key `requests` of the record. Null without a request.
      status:
        description: The field `requests` of the status.
      pod_patches:
        description: They put the annotation rolecall.dev/restart on the pods that must restart, and on no others.
      events:
        description: For each request whose phase has changed, the options of rolecall.ops.event.
      health:
        description: Changes to store_health, so that the store is not Ready before a request is carried out.
      is_due:
        description: Whether any of that has something to do.
