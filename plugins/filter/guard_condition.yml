---
# Generated from plugins/filter/backup_guard.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: guard_condition
  short_description: A store's condition BackupsGuarded, from the condition Ready of the resource that guards its
    backup PVC
  description:
  - A store's condition BackupsGuarded, from the condition Ready of the resource that guards its backup PVC.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `volume` here. That resource, or {} if there is none.
      type: dict
      required: true
EXAMPLES: 'result: "{{ volume | rolecall.ops.guard_condition }}"'
RETURN:
  _value:
    description: A store's condition BackupsGuarded, from the condition Ready of the resource that guards its backup
      PVC.
    type: dict
