---
# Generated from plugins/filter/helm_release.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: helm_drift
  short_description: The objects that are missing or were changed, with Helm's ownership label and annotations
  description:
  - The objects that are missing or were changed, with Helm's ownership label and annotations.
  - Jobs and Pods are left out, so that they do not run again.
  positional: _input, found, name, namespace
  options:
    _input:
      description: The value that is piped in, called `objects` here. The result of `helm_objects`.
      type: list
      elements: dict
      required: true
    found:
      description: For each of those, a list with the live object, or [] if it is missing.
      type: list
      elements: list
      required: true
    name:
      description: The name of the release.
      type: str
      required: true
    namespace:
      description: The namespace of the release.
      type: str
      required: true
EXAMPLES: 'result: "{{ objects | rolecall.ops.helm_drift(found, name, namespace) }}"'
RETURN:
  _value:
    description: The objects that are missing or were changed, with Helm's ownership label and annotations.
    type: list
    elements: dict
