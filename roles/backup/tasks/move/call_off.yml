---
- name: move | call_off | Check whether the temporary PVC may have the only copy of some files
  ansible.builtin.set_fact:
    __backup_has_remains: "{{ __backup_temporary.bound and (not __backup_volume.is_original or __backup_pvc.terminating or __backup_pvc.node_is_gone) }}"

- name: move | call_off | Delete the temporary PVC if it does not
  kubernetes.core.k8s:
    state: absent
    kind: PersistentVolumeClaim
    namespace: "{{ cr.metadata.namespace }}"
    name: "{{ __backup_temporary.name }}"
    delete_options: {preconditions: {uid: "{{ __backup_temporary.uid }}"}}
  when: not __backup_has_remains

- name: move | call_off | Otherwise keep it, as a PVC that is no longer part of a move
  kubernetes.core.k8s:
    state: patched
    merge_type: [merge]
    kind: PersistentVolumeClaim
    namespace: "{{ cr.metadata.namespace }}"
    name: "{{ __backup_temporary.name }}"
    definition:
      metadata: {uid: "{{ __backup_temporary.uid }}", annotations: {rolecall.dev/copy-of: null}}
  when: __backup_has_remains

- name: move | call_off | Emit an Event about it
  rolecall.ops.event:
    type: "{{ 'Warning' if __backup_has_remains else 'Normal' }}"
    reason: BackupMoveCalledOff
    message: >-
      {{ 'PVC ' ~ __backup_pvc_name ~ ' or its node was deleted during the move. PVC ' ~ __backup_temporary.name
         ~ ' is kept with the files that were copied, and a restore can name it in pvc.claimName. Delete it when they are not needed.'
         if __backup_has_remains else 'PVC ' ~ __backup_pvc_name ~ ' is not moved, because it is deleted or its node is no longer cordoned.' }}
