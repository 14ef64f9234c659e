---
# A store's guards are deleted with it, and its backups may then be the only copy of its data. So the first backup object
# that creates the guards' budget does the store's part, until it is deleted or the store is back.
- name: guard_without_store | Guard the backup PVC, or leave it to the store
  block:
    - name: guard_without_store | Read the backup PVC, its node and its guards
      ansible.builtin.import_tasks: observe_volume.yml

    - name: guard_without_store | Read the store, if the PVC needs a guard or has one
      ansible.builtin.set_fact:
        __backup_should_guard: >-
          {{ __backup_guards.other_owner is none
             and (__backup_volume.guards or __backup_volume.temporary or __backup_guards.objects or __backup_guards.abandoned) is truthy
             and query('kubernetes.core.k8s', kind=__backup_driver.kinds.store, resource_name=__backup_store_name, **__backup_api)
                 | rolecall.ops.leaves_guard_to_backup(__backup_guards.objects | length > 0) }}

    - name: guard_without_store | Delete the guards that were left behind, or ours if the store is back
      ansible.builtin.include_tasks: remove_guards.yml
      when: (__backup_guards.abandoned is mapping) if __backup_should_guard else __backup_guards.objects | length > 0
      vars:
        __backup_unwanted: "{{ __backup_guards.abandoned if __backup_should_guard else __backup_guards }}"

    - name: guard_without_store | Create the budget, which only one backup object can
      when: __backup_should_guard and __backup_guards.other_owner is none and __backup_guards.objects | length == 0
      block:
        - name: guard_without_store | Create the budget
          kubernetes.core.k8s:
            namespace: "{{ cr.metadata.namespace }}"
            definition: "{{ lookup('ansible.builtin.template', 'guards.yml.j2') | from_yaml | first }}"
          when: (__backup_volume.guards or __backup_volume.temporary) is truthy
        - name: guard_without_store | Read whose it is
          ansible.builtin.import_tasks: observe_volume.yml

    - name: guard_without_store | Guard the PVC, and move it off a cordoned node
      ansible.builtin.include_tasks: guard.yml
      when: __backup_should_guard and __backup_guards.objects | length > 0
  rescue:
    - name: guard_without_store | Run again later
      ansible.builtin.set_fact:
        backup_timers: [300]
    - name: guard_without_store | Report the failure
      rolecall.ops.report:
        conditions:
          - type: BackupsGuarded
            status: "False"
            reason: CannotGuard
            message: "PVC {{ __backup_pvc_name }} cannot be guarded: {{ ansible_failed_result | rolecall.ops.failure_message }}"
