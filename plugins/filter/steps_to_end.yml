---
# Generated from plugins/filter/hooks.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: steps_to_end
  short_description: The operations whose after hook must run once the store is Ready
  description:
  - The operations whose after hook must run once the store is Ready.
  positional: _input, steps, record
  options:
    _input:
      description: The value that is piped in, called `cr` here. The whole custom resource, with its metadata, spec
        and status.
      type: dict
      required: true
    steps:
      description: For each operation, such as scale, the spec fields whose change starts it.
      type: dict
      required: true
    record:
      description: The store's record, from the filter `store_record`.
      type: dict
      required: true
EXAMPLES: 'result: "{{ cr | rolecall.ops.steps_to_end(steps, record) }}"'
RETURN:
  _value:
    description: For each, its name as `step`, and the values of its fields as `from` and `to`.
    type: list
    elements: dict
