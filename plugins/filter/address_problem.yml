---
# Generated from plugins/filter/addresses.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: address_problem
  short_description: Returns why the operator may not fetch from a URL, or "" if it may
  description:
  - Returns why the operator may not fetch from a URL, or "" if it may.
  positional: _input, allowed, field
  options:
    _input:
      description: The value that is piped in, called `url` here. The URL, from a resource's spec.
      type: str
      required: true
    allowed:
      description: The URLs in ROLECALL_ALLOWED_URLS. Each also allows every path below it.
      type: list
      elements: str
      required: true
    field:
      description: The name of the spec field, with which the message starts.
      type: str
      required: true
EXAMPLES: 'result: "{{ url | rolecall.ops.address_problem(allowed, field) }}"'
RETURN:
  _value:
    description: Returns why the operator may not fetch from a URL, or "" if it may.
    type: str
