---
- name: move | copy_out | Run the Jobs that copy the files
  ansible.builtin.include_tasks: move/copy.yml
  vars:
    __backup_copy: {from: "{{ __backup_pvc }}", to: "{{ __backup_temporary }}", delete_other_files: true}

- name: move | copy_out | Say what the move waits for
  ansible.builtin.set_fact:
    __backup_move_message: >-
      The backups are being moved off the cordoned node {{ __backup_pvc.cordoned }}.
      {{ __backup_copy_state.message ~ (' ' ~ __backup_ways_out if __backup_copy_state.stuck else '') }}

# From now on, no Job starts on the backup PVC until the move has ended.
- name: move | copy_out | Record that the temporary PVC has every file
  kubernetes.core.k8s:
    state: patched
    merge_type: [merge]
    kind: PersistentVolumeClaim
    namespace: "{{ cr.metadata.namespace }}"
    name: "{{ __backup_temporary.name }}"
    definition:
      metadata: {uid: "{{ __backup_temporary.uid }}", annotations: {rolecall.dev/copied-to: "{{ __backup_temporary.uid }}"}}
  when: __backup_copy_state.is_done
