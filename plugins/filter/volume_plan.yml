---
# Generated from plugins/filter/store_volumes.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: volume_plan
  short_description: Decides whether a store's volumes must grow
  description:
  - Decides whether a store's volumes must grow. All get the same size, since any pod may come to hold as much.
  positional: _input, record, pvcs, needs
  options:
    _input:
      description: The value that is piped in, called `cr` here. The whole custom resource, with its metadata, spec
        and status.
      type: dict
      required: true
    record:
      description: The store's record.
      type: dict
      required: true
    pvcs:
      description: The PVCs of its servers.
      type: list
      elements: dict
      required: true
    needs:
      description: For each pod that has answered, how many bytes of its volume the server needs.
      type: dict
      required: true
EXAMPLES: 'result: "{{ cr | rolecall.ops.volume_plan(record, pvcs, needs) }}"'
RETURN:
  _value:
    description: The plan.
    type: dict
    contains:
      size:
        description: The size that every volume should have.
      pvcs:
        description: The names of the PVCs to expand to that size, the fullest first.
      message:
        description: Why they are expanded.
      record:
        description: The changes to the store's record, once they are.
      trial:
        description: A PVC's `name` and a larger `size`, if a dry run should find out whether it can expand. Otherwise
          null.
      limits:
        description: For each pod, the need in bytes at which a check must start a run.
      notice:
        description: The condition VolumesHaveRoom, unless an expansion fails.
