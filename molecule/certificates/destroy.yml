---
- name: Clean up
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Delete the scenario's namespace
      kubernetes.core.k8s:
        state: absent
        kind: Namespace
        name: "{{ scenario_namespace }}"
        wait: true
        wait_sleep: 1
