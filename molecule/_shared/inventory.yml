---
all:
  hosts:
    localhost:
      ansible_connection: local
      ansible_python_interpreter: "{{ ansible_playbook_python }}"
      scenario_folder: "{{ lookup('ansible.builtin.env', 'MOLECULE_SCENARIO_DIRECTORY') }}"
      scenario_project: "{{ lookup('ansible.builtin.env', 'SCENARIO_PROJECT') or lookup('ansible.builtin.env', 'MOLECULE_PROJECT_DIRECTORY') }}"
      scenario_namespace: "molecule-{{ scenario_folder | basename | replace('_', '-') }}"
      scenario_calls: "{{ scenario_project }}/.rolecall/calls/{{ scenario_folder | basename }}.jsonl"
      scenario_converge:
        - "{{ ansible_playbook_python }}"
        - -m
        - rolecall
        - converge
        - --filename={{ scenario_folder }}/resource.yaml
        - --namespace={{ scenario_namespace }}
        - --output=json
        - --record={{ scenario_calls }}
