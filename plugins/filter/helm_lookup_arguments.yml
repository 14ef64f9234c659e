---
# Generated from plugins/filter/helm_release.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: helm_lookup_arguments
  short_description: For each object, the arguments with which the rolecall.ops.objects lookup reads it
  description:
  - For each object, the arguments with which the rolecall.ops.objects lookup reads it.
  positional: _input, namespace
  options:
    _input:
      description: The value that is piped in, called `objects` here. The result of `helm_objects`.
      type: list
      elements: dict
      required: true
    namespace:
      description: The namespace for objects that name none.
      type: str
      required: true
EXAMPLES: 'result: "{{ objects | rolecall.ops.helm_lookup_arguments(namespace) }}"'
RETURN:
  _value:
    description: For each object, the arguments with which the rolecall.ops.objects lookup reads it.
    type: list
    elements: dict
