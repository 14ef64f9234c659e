---
# A store that has lost its StatefulSets and all its PVCs starts no server, so its runs never reach the usual steps.
- name: restore | without_volumes | Check the spec
  ansible.builtin.import_tasks: ../check.yml

- name: restore | without_volumes | Verify the backup
  ansible.builtin.include_tasks: steps/verify_restore.yml
  when: redis_server_may_restore
  vars: &down {redis_server_is_down: true}

- name: restore | without_volumes | Begin the restore
  ansible.builtin.include_tasks: steps/begin_restore.yml
  when: redis_server_verified is defined
  vars: *down

- name: restore | without_volumes | Report the hold or the hook that keeps the restore from beginning
  rolecall.ops.report:
    message: "{{ store_steps_held[0].hold.message }} Held back: {{ store_steps_held[0].message }} {{ store_start_blocker.message }}"
  when: store_steps_held | length > 0
