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
      description: The value that is piped in, called `objects` here. See the description above.
      type: list
      elements: dict
      required: true
    found:
      description: See the description above.
      type: list
      elements: list
      required: true
    name:
      description: See the description above.
      type: str
      required: true
    namespace:
      description: See the description above.
      type: str
      required: true
EXAMPLES: 'result: "{{ objects | rolecall.ops.helm_drift(found, name, namespace) }}"'
RETURN:
  _value:
    description: The objects that are missing or were changed, with Helm's ownership label and annotations.
    type: list
    elements: dict
