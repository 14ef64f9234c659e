---
- name: move | begin | Create the temporary PVC, like the backup PVC
  kubernetes.core.k8s:
    namespace: "{{ cr.metadata.namespace }}"
    definition: >-
      {{ __backup_pvc.template | combine(
           {'metadata': {'name': __backup_pvc_name ~ '-move', 'labels': __backup_pvc_labels, 'annotations': {'rolecall.dev/copy-of': __backup_pvc.uid}}},
           recursive=true) }}

- name: move | begin | Emit an Event about the move
  rolecall.ops.event:
    reason: MovingBackups
    message: PVC {{ __backup_pvc_name }} is tied to the cordoned node {{ __backup_pvc.cordoned }}, so its backups are moved to another node.

- name: move | begin | Say that the move has begun
  ansible.builtin.set_fact:
    __backup_move_message: The backups are being moved off the cordoned node {{ __backup_pvc.cordoned }}.
