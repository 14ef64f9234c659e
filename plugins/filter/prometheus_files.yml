---
# Generated from plugins/filter/prometheus.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: prometheus_files
  short_description: Assembles the configuration Secret's data, and lists the parts that are left out or not checked
    yet
  description:
  - Assembles the configuration Secret's data, and lists the parts that are left out or not checked yet.
  - A part that could not be checked yet keeps its old file. If the Secret is too small, the parts that are already
    loaded come first, and then the oldest. Age alone is not enough, because a restore resets every object's age.
  positional: _input, stored, checked, cr
  options:
    _input:
      description: The value that is piped in, called `parts` here. See the description above.
      type: list
      elements: dict
      required: true
    stored:
      description: See the description above.
      type: dict
      required: true
    checked:
      description: See the description above.
      type: dict
      required: true
    cr:
      description: The whole custom resource, with its metadata, spec and status.
      type: dict
      required: true
EXAMPLES: 'result: "{{ parts | rolecall.ops.prometheus_files(stored, checked, cr) }}"'
RETURN:
  _value:
    description: Assembles the configuration Secret's data, and lists the parts that are left out or not checked
      yet.
    type: dict
