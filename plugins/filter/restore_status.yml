---
# Generated from plugins/filter/restore_requests.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: restore_status
  short_description: Returns the `status` of a restore object, and the `record` to write on it or null
  description:
  - Returns the `status` of a restore object, and the `record` to write on it or null.
  - '`is_repeat` is true if an earlier object with the same name and spec has already run.'
  positional: _input, clusters, kinds
  options:
    _input:
      description: The value that is piped in, called `restore` here. A restore object, such as an EtcdRestore.
      type: dict
      required: true
    clusters:
      description: A list with its store, or [] if that does not exist.
      type: list
      elements: dict
      required: true
    kinds:
      description: The kinds that this store may have.
      type: list
      elements: str
      required: true
EXAMPLES: 'result: "{{ restore | rolecall.ops.restore_status(clusters, kinds) }}"'
RETURN:
  _value:
    description: Returns the `status` of a restore object, and the `record` to write on it or null.
    type: dict
