---
- name: Verify
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Write to the restored member
      ansible.builtin.command:
        cmd: kubectl --namespace {{ scenario_namespace }} exec store-etcd-2-0 -- etcdctl put greeting hello --write-out json
      register: __client
      changed_when: false

    - name: Check that the revision is far above any that the old cluster had
      ansible.builtin.assert:
        that: (__client.stdout | from_json).header.revision > 10 ** 9
