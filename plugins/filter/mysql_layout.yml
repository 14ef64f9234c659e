---
# Generated from plugins/filter/mysql_instances.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: mysql_layout
  short_description: Returns the instances that the cluster should have now, and what is left of retired ones
  description:
  - Returns the instances that the cluster should have now, and what is left of retired ones.
  positional: _input, size, now
  options:
    _input:
      description: The value that is piped in, called `found` here. The cluster's `statefulsets`, its `pods`, and
        all its `pvcs`.
      type: dict
      required: true
    size:
      description: How many instances the spec asks for.
      type: int
      required: true
    now:
      description: The current time, in seconds since the Unix epoch.
      type: float
      required: true
EXAMPLES: 'result: "{{ found | rolecall.ops.mysql_layout(size, now) }}"'
RETURN:
  _value:
    description: The numbers of the instances, and the leftovers.
    type: dict
    contains:
      numbers:
        description: Every instance that exists, and new ones up to `size`. While the PVC of every instance that
          has not diverged is being deleted, there is one more, to receive the data.
      free_number:
        description: The next number that nothing uses.
      retired_statefulsets:
        description: The names of the StatefulSets whose PVC is no longer in use.
      stuck_pods:
        description: The pods of retired instances that have not ended in their grace period, with `pod` and `uid`.
      kept_volumes:
        description: Each retired PVC, with its `name` and `pod`, and `until` and `reason` if it has them.
