---
# Generated from plugins/filter/store_topology.py by `python -m scripts.filter_docs`.
DOCUMENTATION:
  name: topology_changes
  short_description: Returns the failovers, replacements and removals that have happened since the last run reported
  description:
  - Returns the failovers, replacements and removals that have happened since the last run reported.
  positional: _input, last_seen
  options:
    _input:
      description: The value that is piped in, called `topologies` here. The store's topology filter applied to
        the stored status, and to the one that this run reports.
      type: list
      elements: dict
      required: true
    last_seen:
      description: status.lastSeen, or null. It is set only while the status itself lacks a leader or a member.
      type: dict
      required: true
EXAMPLES: 'result: "{{ topologies | rolecall.ops.topology_changes(last_seen) }}"'
RETURN:
  _value:
    description: What has changed, and what to store.
    type: dict
    contains:
      changes:
        description: For each change, the value of rolecall_hook.
      events:
        description: For each failover, the options of rolecall.ops.event.
      before:
        description: What this run has compared with.
      last_seen:
        description: The new status.lastSeen.
      is_news:
        description: Whether there is a change, or status.lastSeen must be written.
