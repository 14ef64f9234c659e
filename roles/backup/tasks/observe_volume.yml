---
# Sets __backup_volume and __backup_guards: ansible-doc -t filter rolecall.ops.backup_volume, and rolecall.ops.backup_guards
- name: observe_volume | Read the backup PVC, its volume and its guards
  ansible.builtin.set_fact:
    __backup_pvcs: "{{ __backup_found_pvcs }}"
    __backup_volumes: "{{ query('rolecall.ops.objects', *__backup_found_pvcs | rolecall.ops.volume_names, kind='PersistentVolume') | flatten(1) }}"
    __backup_guards: >-
      {{ query('rolecall.ops.objects', {'api_version': 'apps/v1', 'kind': 'StatefulSet'}, {'api_version': 'policy/v1', 'kind': 'PodDisruptionBudget'},
               namespace=cr.metadata.namespace, label_selector=__backup_guard_labels.items() | map('join', '=') | join(','))
         | flatten(1) | rolecall.ops.backup_guards(cr) }}
    __backup_move_message: ""
  vars:
    __backup_found_pvcs: >-
      {{ query('rolecall.ops.objects', __backup_pvc_name, __backup_pvc_name ~ '-move', kind='PersistentVolumeClaim', namespace=cr.metadata.namespace)
         | flatten(1) }}

- name: observe_volume | Read the node, if the volume is tied to one
  ansible.builtin.set_fact:
    __backup_volume: >-
      {{ __backup_pvcs | rolecall.ops.backup_volume(
           __backup_pvc_name, __backup_volumes + query('rolecall.ops.objects', *__backup_volumes | rolecall.ops.node_queries) | flatten(1)) }}
