---
# Generated from plugins/filter/workloads.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: share_of
  short_description: A fraction of a Kubernetes quantity, in bytes
  description:
  - A fraction of a Kubernetes quantity, in bytes.
  positional: _input, fraction
  options:
    _input:
      description: The value that is piped in, called `size` here. A Kubernetes quantity, such as 10Gi.
      type: raw
      required: true
    fraction:
      description: The share, such as 0.25 for a quarter.
      type: float
      required: true
EXAMPLES: 'result: "{{ size | rolecall.ops.share_of(fraction) }}"'
RETURN:
  _value:
    description: A fraction of a Kubernetes quantity, in bytes.
    type: int
