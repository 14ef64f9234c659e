---
# Generated from plugins/filter/store_report.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: store_report
  short_description: Returns the options of rolecall.ops.report, and the changes to the store's `record`
  description:
  - Returns the options of rolecall.ops.report, and the changes to the store's `record`.
  positional: _input, run
  options:
    _input:
      description: 'The value that is piped in, called `health` here. From the store''s own filter. It has `ready`,
        `stalled`, `reason`, `message`, `requeue_after`, `conditions`, `status`, optionally `ahead` and more changes
        to the `record`, and `rollout`. The last has three booleans: a restart `waits` for the maintenance window
        or a turn, some pod is `outdated`, and some pod is `restarting`.'
      type: dict
      required: true
    run:
      description: The variable store_run of the role `store`.
      type: dict
      required: true
EXAMPLES: 'result: "{{ health | rolecall.ops.store_report(run) }}"'
RETURN:
  _value:
    description: Returns the options of rolecall.ops.report, and the changes to the store's `record`.
    type: dict
