---
# Generated from plugins/filter/store_start.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: is_just_created
  short_description: Whether a store is seconds old, has not formed, and was waiting for its pods when it last ran
    with this spec
  description:
  - Whether a store is seconds old, has not formed, and was waiting for its pods when it last ran with this spec.
  positional: _input, now
  options:
    _input:
      description: The value that is piped in, called `cr` here. The whole custom resource, with its metadata, spec
        and status.
      type: dict
      required: true
    now:
      description: The current time, in seconds since the Unix epoch.
      type: float
      required: true
EXAMPLES: 'result: "{{ cr | rolecall.ops.is_just_created(now) }}"'
RETURN:
  _value:
    description: Whether a store is seconds old, has not formed, and was waiting for its pods when it last ran with
      this spec.
    type: bool
