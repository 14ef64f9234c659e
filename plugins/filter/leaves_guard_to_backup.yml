---
# Generated from plugins/filter/backup_guard.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: leaves_guard_to_backup
  short_description: Whether a backup object is to guard in place of its store
  description:
  - Whether a backup object is to guard in place of its store.
  - A guard is given up only when the store asks for it, because a store whose role does not run would create none.
  positional: _input, is_guarding
  options:
    _input:
      description: The value that is piped in, called `stores` here. A list with the store's resource, or [] if
        it does not exist.
      type: list
      elements: dict
      required: true
    is_guarding:
      description: Whether the backup object has the guard now.
      type: bool
      required: true
EXAMPLES: 'result: "{{ stores | rolecall.ops.leaves_guard_to_backup(is_guarding) }}"'
RETURN:
  _value:
    description: Whether a backup object is to guard in place of its store.
    type: bool
