---
# Backups on a node-local volume are lost with their node. So a small pod on that node makes a drain wait, and the backups
# are moved once the node is cordoned. The store serves without any of this, so a failure shows only in the condition.
- name: guard | Keep a drain from leaving the backups behind
  vars:
    __backup_guard_selector: {app.kubernetes.io/name: "{{ __backup_driver.name }}-backup", app.kubernetes.io/instance: "{{ __backup_pvc_name }}"}
    __backup_guard_labels: "{{ __backup_guard_selector | combine({'app.kubernetes.io/managed-by': 'rolecall'}) }}"
  block:
    - name: guard | Read the backup PVC, its volume and its guards
      ansible.builtin.set_fact:
        __backup_pvcs: "{{ __backup_found_pvcs }}"
        __backup_volumes: "{{ query('rolecall.ops.objects', *__backup_found_pvcs | rolecall.ops.volume_names, kind='PersistentVolume') | flatten(1) }}"
        __backup_guarding: >-
          {{ query('rolecall.ops.objects', {'api_version': 'apps/v1', 'kind': 'StatefulSet'}, {'api_version': 'policy/v1', 'kind': 'PodDisruptionBudget'},
                   namespace=cr.metadata.namespace, label_selector=__backup_guard_labels.items() | map('join', '=') | join(',')) | flatten(1) }}
        __backup_move_message: ""
      vars:
        __backup_found_pvcs: >-
          {{ query('rolecall.ops.objects', __backup_pvc_name, __backup_pvc_name ~ '-move', kind='PersistentVolumeClaim', namespace=cr.metadata.namespace)
             | flatten(1) }}

    - name: guard | Read the node, if the volume is tied to one
      ansible.builtin.set_fact:
        __backup_volume: >-
          {{ __backup_pvcs | rolecall.ops.backup_volume(
               __backup_pvc_name, __backup_volumes + query('rolecall.ops.objects', *__backup_volumes | rolecall.ops.node_queries) | flatten(1)) }}
        __backup_guards: "{{ __backup_guarding | rejectattr('metadata.labels', 'contains', 'rolecall.dev/copy') | list }}"

    - name: guard | Find the guards that are missing, outdated or no longer needed
      ansible.builtin.set_fact:
        __backup_guard_changes: >-
          {% set wanted = lookup('ansible.builtin.template', 'guards.yml.j2') | from_yaml if __backup_volume.guards else []
          %}{{ {'apply': wanted | rolecall.ops.changed_manifests(__backup_guards), 'delete': __backup_guards | rolecall.ops.prunable(wanted)} }}

    - name: guard | Update the guards, unless Kubernetes refuses them
      ansible.builtin.include_tasks: update_guards.yml
      when: >-
        (__backup_guard_changes.apply + __backup_guard_changes.delete) | length > 0
        or __backup_guards | selectattr('kind', 'eq', 'StatefulSet') | rejectattr('status.readyReplicas', 'defined') | list is truthy

    - name: guard | Move the backups off a cordoned node
      ansible.builtin.include_tasks: move/main.yml
      when: __backup_volume.pvc.cordoned | default(none) is string or __backup_volume.temporary is mapping or __backup_guarding != __backup_guards
  rescue:
    - name: guard | Quote the failure
      ansible.builtin.set_fact:
        __backup_guard_reason: CannotGuard
        __backup_guard_problem: >-
          PVC {{ __backup_pvc_name }} cannot be guarded or moved, so a drain may wait. This is tried again by itself:
          {{ ansible_failed_task.name ~ ' failed, and no_log hides its message.' if ansible_failed_task.no_log | default(false) is truthy
             else ansible_failed_result | rolecall.ops.failure_message }}

- name: guard | Run again soon while something is under way
  ansible.builtin.set_fact:
    backup_timers: "{{ backup_timers | default([]) + [10 if __backup_move_message | default('') else 30] }}"
  when: __backup_guard_problem is defined or __backup_move_message is truthy

- name: guard | Report whether the backups are safe from a drain
  rolecall.ops.report:
    conditions:
      - type: BackupsGuarded
        status: "{{ 'False' if __backup_guard_problem is defined else 'True' if __backup_move_message or __backup_volume.guards else 'Absent' }}"
        reason: "{{ __backup_guard_reason if __backup_guard_reason is defined else 'Moving' if __backup_move_message else 'NodeLocal' }}"
        message: >-
          {{ [__backup_guard_problem | default(''), __backup_move_message | default('')] | select | join(' ')
             or 'PVC ' ~ __backup_pvc_name ~ ' is tied to one node. A drain waits until its backups have been moved, but they are lost if that node fails.' }}
