---
- name: Lose the primary
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Write data
      ansible.builtin.include_tasks: ../redis/tasks/write.yml

    - name: Delete the PVC and the pod of the first primary
      ansible.builtin.command:
        cmd: kubectl --namespace {{ scenario_namespace }} delete --timeout=3m pvc/data-queue-redis-0 pod/queue-redis-0
      changed_when: true

    - name: Heal the store
      ansible.builtin.include_tasks: ../_shared/apply.yml
