---
- name: Prepare the cluster
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Install the CRDs as they are now
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, rolecall, install]
        chdir: "{{ scenario_project }}"
      changed_when: true

    - name: Create the scenario's namespace
      kubernetes.core.k8s:
        kind: Namespace
        name: "{{ scenario_namespace }}"

    - name: Delete the API calls that the last test recorded for rolecall rbac
      ansible.builtin.file:
        path: "{{ scenario_calls }}"
        state: absent
