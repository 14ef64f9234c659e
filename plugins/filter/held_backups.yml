---
# Generated from plugins/filter/backup_record.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: held_backups
  short_description: Returns glob patterns for the location of every backup that a restore is reading or has yet
    to read
  description:
  - Returns glob patterns for the location of every backup that a restore is reading or has yet to read.
  positional: _input, restores
  options:
    _input:
      description: The value that is piped in, called `clusters` here. The stores of one kind in a namespace. Each
        may have a restoreFrom.
      type: list
      elements: dict
      required: true
    restores:
      description: The restore objects of that kind of store, such as EtcdRestores.
      type: list
      elements: dict
      required: true
EXAMPLES: 'result: "{{ clusters | rolecall.ops.held_backups(restores) }}"'
RETURN:
  _value:
    description: Returns glob patterns for the location of every backup that a restore is reading or has yet to
      read.
    type: list
    elements: str
