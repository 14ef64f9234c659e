---
# For the `term` and the `followers` in store_step_result. Clients cannot write until the last task. What fails after the
# first is left to the steps point_service, attach_replicas and open_for_writes.
- name: install_primary | Record the new primary, and which replicas may acknowledge its commits
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: remember.yml}
  vars:
    store_changes: {primary: "{{ store_step_result.term }}"}

- name: install_primary | Point the Service at it
  ansible.builtin.import_tasks: select_primary.yml

- name: install_primary | Attach the replicas, and disconnect the clients of the former primary
  rolecall.ops.mysql_follow:
    primary: "{{ store_record.primary.pod }}"
    pods: "{{ store_step_result.followers }}"
    replication_password: "{{ __mysql_replication_password }}"
  when: not ansible_check_mode  # The module reads the record, which a dry run has not written.
  failed_when: false  # A former primary may be stopping.

- name: install_primary | Let it take writes
  rolecall.ops.mysql_open:
    pod: "{{ store_record.primary.pod }}"
    acks: "{{ store_record.primary.acks }}"
    replicas: "{{ store_step_result.followers }}"
  when: not ansible_check_mode and store_record.importing is not defined
