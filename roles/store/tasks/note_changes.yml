---
# Acts on store_topology: the failovers, replacements and removals that this run is the first to see. It must come before
# the report, which replaces the status that they were found by.
- name: note_changes | Note the changes
  block:
    - name: note_changes | Write the hooks that are now due to the record
      ansible.builtin.include_tasks: remember.yml
      when: store_changes.hooksDue != store_record.hooksDue | default(none)
      vars:
        store_changes: {hooksDue: "{{ store_record | rolecall.ops.hooks_due_with(store_topology.changes, rolecall_hooks | default({})) }}"}

    - name: note_changes | Emit an Event for each failover
      rolecall.ops.event:
        reason: "{{ item.reason }}"
        message: "{{ item.message }}"
      loop: "{{ store_topology.events }}"

    - name: note_changes | Keep the last known leaders and members while the status lacks some
      rolecall.ops.report:
        status: {lastSeen: "{{ store_topology.last_seen }}"}
  rescue:
    - name: note_changes | Let the next run find the same changes
      rolecall.ops.report:
        status: {lastSeen: "{{ store_topology.before }}"}

    - name: note_changes | Continue, and fail at the end of the run
      ansible.builtin.import_tasks: defer_failure.yml
