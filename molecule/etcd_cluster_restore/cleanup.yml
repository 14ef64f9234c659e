---
- name: Clean up
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Delete what side_effect.yml has added, and run the finalizers
      ansible.builtin.command:
        argv: "{{ scenario_converge + ['--delete', '--filename', scenario_folder ~ '/' ~ item] }}"
        chdir: "{{ scenario_project }}"
      loop: [restore.yaml, backup.yaml]
      changed_when: true
