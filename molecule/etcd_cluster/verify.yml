---
- name: Verify
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Write to one member with etcdctl, read from another, and check the health of all
      ansible.builtin.command:
        cmd: kubectl --namespace {{ scenario_namespace }} exec store-etcd-{{ item.member }}-0 -- etcdctl {{ item.command }}
      loop:
        - {member: 0, command: put greeting hello}
        - {member: 2, command: get greeting --print-value-only}
        - {member: 1, command: endpoint health --cluster --write-out json}
      register: __client
      changed_when: false

    - name: Check what the client saw
      ansible.builtin.assert:
        that:
          - __client.results[1].stdout == 'hello'
          - __client.results[2].stdout | from_json | map(attribute='health') == [true, true, true]
