---
- name: check_volumes | Check the PVCs against the record and the spec
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: check_volumes.yml}
  vars:
    # A restored cluster starts from one volume.
    store_volume_count: "{{ 1 if mysql_restore.growing else store_record.instances | default(cr.spec.instances) }}"
    store_has_statefulsets: "{{ store_exists }}"
    store_has_secret: "{{ store_system_secret is truthy or mysql_restore.growing }}"
    store_may_restore: "{{ mysql_restore.request is mapping }}"

- name: check_volumes | End the run without starting a server if the check did not pass
  ansible.builtin.meta: end_role
  when: store_start_blocker is mapping
