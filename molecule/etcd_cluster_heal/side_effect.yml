---
- name: Lose the first member
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Write data
      ansible.builtin.include_tasks: ../etcd_cluster/tasks/write.yml

    - name: Delete the PVC and the pod of the first member
      ansible.builtin.command:
        cmd: kubectl --namespace {{ scenario_namespace }} delete --timeout=3m pvc/data-store-etcd-0-0 pod/store-etcd-0-0
      changed_when: true

    - name: Heal the cluster
      ansible.builtin.include_tasks: ../_shared/apply.yml
