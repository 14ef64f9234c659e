---
# Generated from plugins/module_utils/findings.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: redis_name_list
  short_description: Joins names for a message, and shortens a long list with "and N more"
  description:
  - Joins names for a message, and shortens a long list with "and N more".
  positional: _input, limit
  options:
    _input:
      description: The value that is piped in, called `names` here. See the description above.
      type: list
      elements: str
      required: true
    limit:
      description: See the description above.
      type: int
      default: 6
EXAMPLES: 'result: "{{ names | rolecall.ops.redis_name_list(limit) }}"'
RETURN:
  _value:
    description: Joins names for a message, and shortens a long list with "and N more".
    type: str
