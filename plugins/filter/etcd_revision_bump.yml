---
# Generated from plugins/filter/etcd_restore.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: etcd_revision_bump
  short_description: Returns how much a restore adds to the revision, or 0 if this release of etcd cannot do that
  description:
  - Returns how much a restore adds to the revision, or 0 if this release of etcd cannot do that.
  - The restored cluster starts at least a billion above any revision that a client has seen.
  positional: _input, floor, backed_up
  options:
    _input:
      description: The value that is piped in, called `version` here. An etcd release, such as 3.5.16.
      type: str
      required: true
    floor:
      description: The `revisionFloor` in the store's record.
      type: int
      required: true
    backed_up:
      description: The revision of the backup.
      type: int
      required: true
EXAMPLES: 'result: "{{ version | rolecall.ops.etcd_revision_bump(floor, backed_up) }}"'
RETURN:
  _value:
    description: Returns how much a restore adds to the revision, or 0 if this release of etcd cannot do that.
    type: int
