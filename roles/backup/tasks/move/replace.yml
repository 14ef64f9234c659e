---
# The sending Job holds the old volume's lock. It stays until no other Job could still write there.
- name: move | replace | Say what the move waits for, and keep the sending Job while it is needed
  ansible.builtin.set_fact:
    __backup_copy_name: >-
      {{ __backup_temporary.copy_name if __backup_volume.is_original and (__backup_users.jobs or not __backup_pvc.terminating) else '' }}
    __backup_move_message: >-
      The backups have been copied to PVC {{ __backup_temporary.name }}, and PVC {{ __backup_pvc_name }} is being replaced.
      {{ 'Delete the pods that mount it: ' ~ __backup_users.others | join(', ') ~ '.' if __backup_users.others else '' }}

- name: move | replace | Delete the Jobs that wait for the old PVC. They start again after the move
  ansible.builtin.include_tasks: remove_job.yml
  loop: "{{ __backup_users.jobs }}"
  loop_control: {loop_var: backup_job_name}

- name: move | replace | Delete the ended pods that would keep the old PVC from going away
  kubernetes.core.k8s:
    state: absent
    kind: Pod
    namespace: "{{ cr.metadata.namespace }}"
    name: "{{ item }}"
  loop: "{{ __backup_users.ended }}"

- name: move | replace | Delete the old PVC
  kubernetes.core.k8s:
    state: absent
    kind: PersistentVolumeClaim
    namespace: "{{ cr.metadata.namespace }}"
    name: "{{ __backup_pvc_name }}"
    delete_options: {preconditions: {uid: "{{ __backup_pvc.uid }}"}}
  when: __backup_volume.is_original and not __backup_pvc.terminating

- name: move | replace | Create the new PVC, once no Job waits that would find it empty
  kubernetes.core.k8s:
    namespace: "{{ cr.metadata.namespace }}"
    name: "{{ __backup_pvc_name }}"
    definition: "{{ __backup_temporary.template }}"
  when: __backup_pvc is none and __backup_users.jobs | length == 0
