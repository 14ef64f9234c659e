---
# Generated from plugins/filter/stack.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: stack_resources
  short_description: For each component, the arguments with which the rolecall.ops.objects lookup reads its resource
  description:
  - For each component, the arguments with which the rolecall.ops.objects lookup reads its resource.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `cr` here. The whole custom resource, with its metadata, spec
        and status.
      type: dict
      required: true
EXAMPLES: 'result: "{{ cr | rolecall.ops.stack_resources }}"'
RETURN:
  _value:
    description: For each component, the arguments with which the rolecall.ops.objects lookup reads its resource.
    type: dict
