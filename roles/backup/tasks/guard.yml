---
# The run of the resource that guards a backup PVC. Backups on a node-local volume are lost with their node. So a small pod on
# that node makes a drain wait, and the backups are moved once the node is cordoned.
#
#   The facts in __backup_volume:   ansible-doc -t filter rolecall.ops.backup_volume
#   The facts in __backup_guards:   ansible-doc -t filter rolecall.ops.backup_guards
- name: guard | Read the backup PVC, its volume and its node
  ansible.builtin.set_fact:
    __backup_volume: >-
      {% set pvcs = __backup_volume_pvcs
      %}{% set volumes = query('rolecall.ops.objects', *pvcs | rolecall.ops.volume_names, kind='PersistentVolume') | flatten(1)
      %}{{ pvcs | rolecall.ops.backup_volume(__backup_pvc_name, volumes + query('rolecall.ops.objects', *volumes | rolecall.ops.node_queries) | flatten(1)) }}
    __backup_move_message: ""
    __backup_move_is_refused: false
    __backup_guard_problems: []

- name: guard | Stop guarding if both PVCs are gone
  when: __backup_volume.temporary is none and __backup_volume.pvc is none
  block:
    - name: guard | Report that
      rolecall.ops.report: {ready: true, reason: NotNeeded, message: "PVC {{ __backup_pvc_name }} is gone."}
    - name: guard | Delete this resource, and with it the guards
      kubernetes.core.k8s:
        state: absent
        namespace: "{{ cr.metadata.namespace }}"
        definition: "{{ [cr] | rolecall.ops.references }}"
        delete_options: {preconditions: {uid: "{{ cr.metadata.uid }}"}}
    - name: guard | End the run
      ansible.builtin.meta: end_role

- name: guard | Run again soon even if this run fails, because a drain may be waiting
  rolecall.ops.report: {requeue_after: 30s}

- name: guard | Find the guards that are missing, outdated or no longer needed
  ansible.builtin.set_fact:
    __backup_guards: >-
      {{ query('rolecall.ops.objects', {'api_version': 'apps/v1', 'kind': 'StatefulSet'}, {'api_version': 'policy/v1', 'kind': 'PodDisruptionBudget'},
               namespace=cr.metadata.namespace, label_selector=__backup_guard_labels.items() | map('join', '=') | join(','))
         | flatten(1)
         | rolecall.ops.backup_guards(lookup('ansible.builtin.template', 'guards.yml.j2') | from_yaml if __backup_volume.guards else []) }}

- name: guard | Update the guards, unless Kubernetes refuses them
  ansible.builtin.include_tasks: update_guards.yml
  when: (__backup_guards.apply or __backup_guards.delete or __backup_guards.not_running) is truthy

- name: guard | Move the backups off a cordoned node
  when: __backup_volume.pvc.cordoned | default(none) is string or __backup_volume.temporary is mapping or __backup_guards.copies | length > 0
  block:
    - name: guard | Take the next step of the move
      ansible.builtin.include_tasks: move/main.yml
  rescue:
    - name: guard | Quote the failure
      ansible.builtin.set_fact:
        __backup_move_is_refused: "{{ ansible_failed_result | rolecall.ops.passing_fault is falsy }}"
        __backup_move_message: >-
          The backups cannot be moved, so a drain may wait. The operator will try again:
          {{ ansible_failed_task.name ~ ' failed, and no_log hides its message.' if ansible_failed_task.no_log | default(false) is truthy
             else ansible_failed_result | rolecall.ops.failure_message }}

- name: guard | Report whether the backups are safe from a drain
  rolecall.ops.report:
    ready: "{{ not (__backup_guard_problems or __backup_move_message or __backup_volume.temporary) }}"
    stalled: "{{ __backup_reason == 'CannotGuard' }}"
    reason: "{{ __backup_reason }}"
    message: >-
      {{ (__backup_guard_problems | map(attribute='message') | list + [__backup_move_message]) | select | join(' ') or __backup_messages[__backup_reason] }}
    requeue_after: >-
      {{ '1s' if __backup_copy_state.is_done | default(false) else '10s' if __backup_move_message else '30s' if __backup_guard_problems else omit }}
  vars:
    __backup_reason: >-
      {{ 'CannotGuard' if __backup_guard_problems | selectattr('is_refused') | list or __backup_move_is_refused
         else 'GuardNotRunning' if __backup_guard_problems
         else 'Moving' if __backup_move_message or __backup_volume.temporary else 'NodeLocal' if __backup_volume.guards else 'NotNeeded' }}
    __backup_messages:
      Moving: PVC {{ __backup_pvc_name }}-move is being deleted.
      NodeLocal: PVC {{ __backup_pvc_name }} is tied to one node. A drain waits until its backups have been moved, but they are lost if that node fails.
      NotNeeded: >-
        PVC {{ __backup_pvc_name }}
        {{ 'is being deleted' if __backup_volume.pvc.terminating | default(false)
           else 'is not tied to one node' if __backup_volume.pvc.bound | default(false) else 'has no volume yet' }}.
