---
# Generated from plugins/filter/manifests.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: from_manifests
  short_description: Returns the documents of a YAML text, like `from_yaml_all`, but as plain data
  description:
  - Returns the documents of a YAML text, like `from_yaml_all`, but as plain data.
  - Ansible's filter tags each value with its line, which makes the parsing and every later filter several times
    slower.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `text` here. What a template has rendered.
      type: str
      required: true
EXAMPLES: 'result: "{{ text | rolecall.ops.from_manifests }}"'
RETURN:
  _value:
    description: Returns the documents of a YAML text, like `from_yaml_all`, but as plain data.
    type: list
    elements: dict
