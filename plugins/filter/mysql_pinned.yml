---
# Generated from plugins/filter/mysql_releases.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: mysql_pinned
  short_description: Returns the StatefulSet of each instance
  description:
  - Returns the StatefulSet of each instance. One with a `uid` is an existing one, and must be left as it is.
  positional: _input, found, cluster, primary, repository
  options:
    _input:
      description: The value that is piped in, called `rendered` here. The StatefulSets as the spec asks for them.
      type: list
      elements: dict
      required: true
    found:
      description: The cluster's `statefulsets` and `pvcs`.
      type: dict
      required: true
    cluster:
      description: The result of the filter mysql_releases.
      type: dict
      required: true
    primary:
      description: The primary's pod, or any other text if there is none.
      type: str
      required: true
    repository:
      description: The default repository of the server's image.
      type: str
      required: true
EXAMPLES: 'result: "{{ rendered | rolecall.ops.mysql_pinned(found, cluster, primary, repository) }}"'
RETURN:
  _value:
    description: Returns the StatefulSet of each instance.
    type: list
    elements: dict
