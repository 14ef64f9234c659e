---
- name: Converge
  hosts: localhost
  gather_facts: false
  vars_files: [vars.yml]
  tasks:
    - name: Issue the certificates
      ansible.builtin.include_role:
        name: rolecall.ops.certificates
