---
- name: Back up and restore
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Write data
      ansible.builtin.include_tasks: ../etcd_cluster/tasks/write.yml

    - name: Take a backup
      ansible.builtin.include_tasks: ../_shared/apply.yml
      vars: {scenario_file: backup.yaml}

    - name: Delete some keys
      ansible.builtin.include_tasks: ../etcd_cluster/tasks/etcdctl.yml
      vars: {etcdctl_args: del --prefix key-15}

    - name: Write a key that the backup does not have
      ansible.builtin.include_tasks: ../etcd_cluster/tasks/etcdctl.yml
      vars: {etcdctl_args: put key-late value-late}

    - name: Restore the backup
      ansible.builtin.include_tasks: ../_shared/apply.yml
      vars: {scenario_file: restore.yaml}
