---
# A store's guards are deleted with it, and its backups may then be the only copy of its data. So the first backup object
# that creates the guards' budget does the store's part, until it is deleted or the store is back.
- name: guard_without_store | Guard the backup PVC, or leave it to the store
  block:
    - name: guard_without_store | Read the backup PVC, its node and its guards
      ansible.builtin.import_tasks: observe_volume.yml

    - name: guard_without_store | Read the store, if the PVC needs a guard or has one
      ansible.builtin.set_fact:
        __backup_store_is_gone: >-
          {{ (__backup_volume.guards or __backup_volume.temporary or __backup_guards.objects) is truthy
             and query('kubernetes.core.k8s', kind=__backup_driver.kinds.store, resource_name=__backup_store_name, **__backup_api)
                 | rejectattr('metadata.deletionTimestamp', 'defined') | list is falsy }}

    - name: guard_without_store | Create the budget, which only one backup object can
      when: __backup_store_is_gone and __backup_guards.other_owner is none and __backup_guards.objects | length == 0
      block:
        - name: guard_without_store | Create the budget
          kubernetes.core.k8s:
            namespace: "{{ cr.metadata.namespace }}"
            definition: "{{ lookup('ansible.builtin.template', 'guards.yml.j2') | from_yaml | first }}"
        - name: guard_without_store | Read whose it is
          ansible.builtin.import_tasks: observe_volume.yml

    - name: guard_without_store | Guard the PVC, and move it off a cordoned node
      ansible.builtin.include_tasks: guard.yml
      when: __backup_store_is_gone and __backup_guards.other_owner is none

    - name: guard_without_store | Leave it to a store that has been created again
      when: not __backup_store_is_gone and __backup_guards.other_owner is none and __backup_guards.objects | length > 0
      block:
        - name: guard_without_store | Delete the objects of a move, which the store continues
          ansible.builtin.import_tasks: move/clean_up.yml
          vars:
            __backup_copy_name: ""
        - name: guard_without_store | Delete the guards
          kubernetes.core.k8s:
            state: absent
            namespace: "{{ cr.metadata.namespace }}"
            definition: "{{ __backup_guards.objects | rolecall.ops.references }}"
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
