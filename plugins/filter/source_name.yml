---
# Generated from plugins/filter/store_record.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: source_name
  short_description: Names the backup or location in `wanted`, a restoreFrom, without its credentials and keys
  description:
  - Names the backup or location in `wanted`, a restoreFrom, without its credentials and keys.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `wanted` here. Names the backup or location in `wanted`, a
        restoreFrom, without its credentials and keys.
      type: dict
      required: true
EXAMPLES: 'result: "{{ wanted | rolecall.ops.source_name }}"'
RETURN:
  _value:
    description: Names the backup or location in `wanted`, a restoreFrom, without its credentials and keys.
    type: str
