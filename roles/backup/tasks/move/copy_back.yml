---
- name: move | copy_back | Run the Jobs that copy the files
  ansible.builtin.include_tasks: move/copy.yml
  vars:
    __backup_copy: {from: "{{ __backup_temporary }}", to: "{{ __backup_pvc }}", delete_other_files: false}

- name: move | copy_back | Say what the move waits for
  ansible.builtin.set_fact:
    __backup_move_message: >-
      The backups are being copied from PVC {{ __backup_temporary.name }} to the new {{ __backup_pvc_name }}. {{ __backup_copy_state.message }}

- name: move | copy_back | End the move
  when: __backup_copy_state.is_done
  block:
    - name: move | copy_back | Record that the new PVC has every file, so that the backups need not search it
      kubernetes.core.k8s:
        state: patched
        merge_type: [merge]
        kind: PersistentVolumeClaim
        namespace: "{{ cr.metadata.namespace }}"
        name: "{{ __backup_pvc_name }}"
        definition:
          metadata: {uid: "{{ __backup_pvc.uid }}", annotations: {rolecall.dev/moved-to: "{{ __backup_pvc.uid }}"}}

    - name: move | copy_back | Delete the temporary PVC
      kubernetes.core.k8s:
        state: absent
        kind: PersistentVolumeClaim
        namespace: "{{ cr.metadata.namespace }}"
        name: "{{ __backup_temporary.name }}"
        delete_options: {preconditions: {uid: "{{ __backup_temporary.uid }}"}}

    - name: move | copy_back | Emit an Event about the move
      rolecall.ops.event:
        reason: BackupsMoved
        message: PVC {{ __backup_pvc_name }} has a new volume, with every file of the old one.

    - name: move | copy_back | Let the Jobs be deleted
      ansible.builtin.set_fact:
        __backup_copy_name: ""
