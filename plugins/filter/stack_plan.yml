---
# Generated from plugins/filter/stack.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: stack_plan
  short_description: Advances a Stack's rollout, and returns what to report and what to delete
  description:
  - Advances a Stack's rollout, and returns what to report and what to delete.
  positional: _input, found, attempts, polled, now
  options:
    _input:
      description: The value that is piped in, called `cr` here. The whole custom resource, with its metadata, spec
        and status.
      type: dict
      required: true
    found:
      description: For each component's name, a list with its live resource, or [] if that is missing.
      type: dict
      required: true
    attempts:
      description: The task results of applying the manifests from `stack_drift`.
      type: list
      elements: dict
      required: true
    polled:
      description: The `text` of a release from spec.updates.url, the `problem` with fetching it, or neither.
      type: dict
      required: true
    now:
      description: The current time, in seconds since the Unix epoch.
      type: float
      required: true
EXAMPLES: 'result: "{{ cr | rolecall.ops.stack_plan(found, attempts, polled, now) }}"'
RETURN:
  _value:
    description: The arguments of rolecall.ops.report, whose `status` has the new record, and the resource to `delete`
      or null.
    type: dict
