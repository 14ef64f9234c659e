---
# The server that gets the copy becomes the primary, because it has all the data. The others then clone it.
- name: steps | copy_source | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: copy_source
      reason: Importing
      message: Copying {{ store_record.importing.host }} to {{ mysql.nodes_to_copy_source_onto[0].pod }}.
      shares_view: true

- name: steps | copy_source | Copy the source
  when: store_step_allowed
  block:
    - name: steps | copy_source | Record that any data on the volumes is the source's from now on
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: remember.yml}
      vars:
        store_changes: {importing: "{{ store_record.importing | combine({'copying': true}) }}"}

    - name: steps | copy_source | Check the source, and start the clone
      rolecall.ops.mysql_copy_source:
        node: "{{ mysql.nodes_to_copy_source_onto[0] }}"
        source: "{{ __mysql_source }}"
      register: __mysql_source_answer

    - name: steps | copy_source | Emit an Event
      rolecall.ops.event:
        reason: ImportStarted
        message: Copying {{ store_record.importing.host }} to {{ mysql.nodes_to_copy_source_onto[0].pod }}.
      when: __mysql_source_answer is changed  # noqa: no-handler (a run has no handlers)
  rescue:
    - name: steps | copy_source | Save the failure, and continue with the other steps
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: step_failed.yml}
