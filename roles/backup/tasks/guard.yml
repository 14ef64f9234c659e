---
# Backups on a node-local volume are lost with their node. So a small pod on that node makes a drain wait, and the backups
# are moved once the node is cordoned. The store serves without any of this, so a failure shows only in the condition.
- name: guard | Keep a drain from leaving the backups behind
  block:
    - name: guard | Read the backup PVC, its node and its guards
      ansible.builtin.import_tasks: observe_volume.yml

    - name: guard | Delete the guards that another resource has left behind
      ansible.builtin.include_tasks: remove_guards.yml
      when: __backup_guards.abandoned is mapping
      vars:
        __backup_unwanted: "{{ __backup_guards.abandoned }}"

    - name: guard | Wait while the guards belong to another resource, so that only one moves the backups
      ansible.builtin.set_fact:
        __backup_guard_reason: ChangingOwner
        __backup_guard_problem: PVC {{ __backup_pvc_name }} is still guarded for {{ __backup_guards.other_owner }}. If that is paused, resume it.
      when: __backup_guards.other_owner is string

    # The budget also says which resource guards, so it stays for as long as a move lasts.
    - name: guard | Find the guards that are missing, outdated or no longer needed
      ansible.builtin.set_fact:
        __backup_guard_changes: >-
          {% set wanted = lookup('ansible.builtin.template', 'guards.yml.j2') | from_yaml if __backup_volume.guards or __backup_volume.temporary else []
          %}{{ {'apply': wanted | rolecall.ops.changed_manifests(__backup_guards.objects),
                'patch': __backup_volume.own | rolecall.ops.pod_settings_patches(__backup_guarded_store) if wanted else [],
                'delete': __backup_guards.objects | rolecall.ops.prunable(wanted)} }}

    - name: guard | Update the guards, unless Kubernetes refuses them
      ansible.builtin.include_tasks: update_guards.yml
      when: __backup_guards.other_owner is none and (__backup_guard_changes.values() | select | list or __backup_guards.not_running) is truthy

    - name: guard | Move the backups off a cordoned node
      ansible.builtin.include_tasks: move/main.yml
      when:
        - __backup_guards.other_owner is none
        - __backup_volume.pvc.cordoned | default(none) is string or __backup_volume.temporary is mapping or __backup_guards.copies | length > 0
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
