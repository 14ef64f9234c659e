---
# Generated from plugins/filter/mysql_restore.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: mysql_connecting_jobs
  short_description: Returns the names of the backup Jobs that have not ended
  description:
  - Returns the names of the backup Jobs that have not ended. They would describe restored data as the old data.
  positional: _input, name
  options:
    _input:
      description: The value that is piped in, called `jobs` here. The Jobs with the cluster's labels.
      type: list
      elements: dict
      required: true
    name:
      description: The name of the cluster.
      type: str
      required: true
EXAMPLES: 'result: "{{ jobs | rolecall.ops.mysql_connecting_jobs(name) }}"'
RETURN:
  _value:
    description: Returns the names of the backup Jobs that have not ended.
    type: list
    elements: str
