---
# Generated from plugins/filter/addresses.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: address_problem
  short_description: Why the operator may not fetch from `url`, or "" if it may
  description:
  - Why the operator may not fetch from `url`, or "" if it may. An allowed URL also allows every path below it.
  positional: _input, allowed, field
  options:
    _input:
      description: The value that is piped in, called `url` here. Why the operator may not fetch from `url`, or
        "" if it may.
      type: str
      required: true
    allowed:
      description: See the description above.
      type: list
      elements: str
      required: true
    field:
      description: See the description above.
      type: str
      required: true
EXAMPLES: 'result: "{{ url | rolecall.ops.address_problem(allowed, field) }}"'
RETURN:
  _value:
    description: Why the operator may not fetch from `url`, or "" if it may.
    type: str
