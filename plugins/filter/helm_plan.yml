---
# Generated from plugins/filter/helm_plan.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: helm_plan
  short_description: Returns the `action` (deploy, roll_back, discard or None), with the reason and message to report
  description:
  - Returns the `action` (deploy, roll_back, discard or None), with the reason and message to report.
  - '`history` comes from helm_history, and `health` from helm_health. `wanted` has the `chart` name, its `version`
    and `digest`, the values as `config`, a `timeout`, and the reconcile annotation as `retry`.'
  - '`record` is status.release. It has the `checksum` of the inputs that are deployed, the last `healthy` revision,
    and the upgrade that `failed`, if any. The result has the new `record`, and for a deploy also the record to
    save once that has succeeded, as `deployed`.'
  positional: _input, wanted, health, record, now
  options:
    _input:
      description: The value that is piped in, called `history` here. `history` comes from helm_history, and `health`
        from helm_health.
      type: dict
      required: true
    wanted:
      description: '`wanted` has the `chart` name, its `version` and `digest`, the values as `config`, a `timeout`,
        and the reconcile annotation as `retry`.'
      type: dict
      required: true
    health:
      description: '`history` comes from helm_history, and `health` from helm_health.'
      type: list
      elements: dict
      required: true
    record:
      description: The store's record, from the filter `store_record`. `record` is status.release. The result has
        the new `record`, and for a deploy also the record to save once that has succeeded, as `deployed`.
      type: dict
      required: true
    now:
      description: The current time, in seconds since the Unix epoch.
      type: float
      required: true
EXAMPLES: 'result: "{{ history | rolecall.ops.helm_plan(wanted, health, record, now) }}"'
RETURN:
  _value:
    description: Returns the `action` (deploy, roll_back, discard or None), with the reason and message to report.
    type: dict
