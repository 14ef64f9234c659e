---
# Generated from plugins/filter/stack.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: stack_plan
  short_description: Returns the status to report, with the new record, and the resource to `delete`, if any
  description:
  - Returns the status to report, with the new record, and the resource to `delete`, if any.
  - '`attempts` are the task results of applying stack_drift''s manifests. `polled` may have the `text` of a release
    from spec.updates.url, or the `problem` with fetching it.'
  positional: _input, found, attempts, polled, now
  options:
    _input:
      description: The value that is piped in, called `cr` here. The whole custom resource, with its metadata, spec
        and status.
      type: dict
      required: true
    found:
      description: See the description above.
      type: dict
      required: true
    attempts:
      description: '`attempts` are the task results of applying stack_drift''s manifests.'
      type: list
      elements: dict
      required: true
    polled:
      description: '`polled` may have the `text` of a release from spec.updates.url, or the `problem` with fetching
        it.'
      type: dict
      required: true
    now:
      description: The current time, in seconds since the Unix epoch.
      type: float
      required: true
EXAMPLES: 'result: "{{ cr | rolecall.ops.stack_plan(found, attempts, polled, now) }}"'
RETURN:
  _value:
    description: Returns the status to report, with the new record, and the resource to `delete`, if any.
    type: dict
