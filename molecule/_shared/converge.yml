---
- name: Converge
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Apply the resource and run its role until it is Ready
      ansible.builtin.command:
        argv: "{{ scenario_converge }}"
        chdir: "{{ scenario_project }}"
      register: __converge
      changed_when: __converge.rc == 0 and (__converge.stdout | from_json).changed > 0
