---
# The sending Job has held the volume's lock since it listed the files. Our Jobs wait for that lock, and other pods do not.
- name: move | check_copy | Read the sending Job
  ansible.builtin.include_tasks: observe_job.yml
  vars:
    backup_job_name: "{{ __backup_temporary.copy_name }}-send"

- name: move | check_copy | Go back to copying if it has ended, or a user's pod mounts the PVC
  when: not __backup_job_runs or __backup_users.others | length > 0
  block:
    - name: move | check_copy | Remove the record that the temporary PVC has every file
      kubernetes.core.k8s:
        state: patched
        merge_type: [merge]
        kind: PersistentVolumeClaim
        namespace: "{{ cr.metadata.namespace }}"
        name: "{{ __backup_temporary.name }}"
        definition:
          metadata: {annotations: {rolecall.dev/copied-to: null}}

    - name: move | check_copy | Keep the old PVC
      ansible.builtin.set_fact:
        __backup_copy_is_outdated: true
        __backup_move_message: The backups may have changed since they were copied, so they are compared again.
