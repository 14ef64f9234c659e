---
- name: steps | attach_replicas | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: attach_replicas
      reason: AttachingReplicas
      message: Attaching {{ mysql.unattached_nodes | map(attribute='pod') | join(', ') }} to {{ mysql.primary.pod }}.
      heals: true
      shares_view: true

- name: steps | attach_replicas | Attach the replicas
  when: store_step_allowed
  block:
    - name: steps | attach_replicas | Record that they may acknowledge commits
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: remember.yml}
      when: store_record.primary != mysql.record_changes.primary or __mysql_record_is_unsaved
      vars: {store_changes: "{{ mysql.record_changes }}"}

    - name: steps | attach_replicas | Make each follow the primary
      rolecall.ops.mysql_follow:
        primary: "{{ mysql.primary.pod }}"
        pods: "{{ mysql.unattached_nodes | map(attribute='pod') }}"
        replication_password: "{{ __mysql_replication_password }}"
      register: store_step_result
  rescue:
    - name: steps | attach_replicas | Save the failure, and continue with the other steps
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: step_failed.yml}
