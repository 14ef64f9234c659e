---
- name: move | call_off | Delete the temporary PVC, which has only some of the files
  kubernetes.core.k8s:
    state: absent
    kind: PersistentVolumeClaim
    namespace: "{{ cr.metadata.namespace }}"
    name: "{{ __backup_temporary.name }}"
    delete_options: {preconditions: {uid: "{{ __backup_temporary.uid }}"}}

- name: move | call_off | Emit an Event about it
  rolecall.ops.event:
    reason: BackupMoveCalledOff
    message: PVC {{ __backup_pvc_name }} is no longer on a cordoned node, so it is not moved.
