---
# Generated from plugins/filter/etcd_versions.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: etcd_probes
  short_description: Returns the liveness and readiness probes
  description:
  - Returns the liveness and readiness probes. Neither fails under NOSPACE, and liveness does not need a quorum.
  positional: _input
  options:
    _input:
      description: The value that is piped in, called `version` here. An etcd release, such as 3.5.16.
      type: str
      required: true
EXAMPLES: 'result: "{{ version | rolecall.ops.etcd_probes }}"'
RETURN:
  _value:
    description: Returns the liveness and readiness probes.
    type: dict
