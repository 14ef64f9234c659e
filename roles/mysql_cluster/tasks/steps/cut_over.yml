---
# If the run is killed before the record is written, the next one follows the source again. After that, open_for_writes acts.
- name: steps | cut_over | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: cut_over
      reason: Importing
      message: Cutting over from {{ store_record.importing.host }}.
      destructive: true
      shares_view: true

- name: steps | cut_over | Cut over
  when: store_step_allowed
  block:
    - name: steps | cut_over | Stop following the source, if it confirms that the primary has all its commits
      rolecall.ops.mysql_cut_over:
        pod: "{{ mysql.primary.pod }}"
        source: "{{ __mysql_source }}"
        accept_loss: "{{ mysql.import_loss_is_accepted }}"
      register: store_step_result
      when: mysql.primary is not none

    - name: steps | cut_over | Keep the source's answer for the status
      ansible.builtin.set_fact:
        __mysql_source_answer: "{{ store_step_result }}"

    - name: steps | cut_over | End the import
      when: store_step_result.floor is defined or mysql.primary is none
      block:
        - name: steps | cut_over | Record that, and the transactions that any successor must have
          ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: remember.yml}
          vars:
            store_changes:
              importing: null
              imported: "{{ mysql.import_status.source }}"
              primary: "{{ store_record.primary | combine({'floor': store_step_result.floor}) if mysql.primary else none }}"

        - name: steps | cut_over | Emit an Event
          rolecall.ops.event:
            type: "{{ 'Warning' if mysql.import_loss_is_accepted else 'Normal' }}"
            reason: "{{ 'DataLossAccepted' if mysql.import_loss_is_accepted else 'CutOver' }}"
            message: The cluster no longer follows {{ store_record.imported }}.
  rescue:
    - name: steps | cut_over | Save the failure, and continue with the other steps
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: step_failed.yml}
