---
# Generated from plugins/filter/saved_json.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: saved_json
  short_description: Returns the mapping in a JSON text, or {} if a person's edit has left something else
  description:
  - Returns the mapping in a JSON text, or {} if a person's edit has left something else.
  - The role then goes on as if the entry had been deleted, and writes it again. An error would stop all healing.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `text` here. See the description above.
      type: str
      required: true
EXAMPLES: 'result: "{{ text | rolecall.ops.saved_json }}"'
RETURN:
  _value:
    description: Returns the mapping in a JSON text, or {} if a person's edit has left something else.
    type: dict
