---
# Tasks for a scenario's side_effect.yml. They apply resource.yaml again, and run the roles until all is Ready.
#   scenario_spec: fields to change in the spec of the first object in resource.yaml
#   scenario_file: a file in the scenario's folder with more objects to apply
- name: Write the manifests to apply
  ansible.builtin.copy:
    dest: "{{ lookup('ansible.builtin.env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/applied.yaml"
    content: |
      {% for each in [__objects[0] | combine({'spec': scenario_spec | default({})}, recursive=true)] + __objects[1:] %}
      ---
      {{ each | to_nice_yaml }}
      {% endfor %}
      ---
      {{ lookup('ansible.builtin.file', scenario_folder ~ '/' ~ scenario_file) if scenario_file is defined else '' }}
    mode: "0600"
  vars:
    __objects: "{{ lookup('ansible.builtin.file', scenario_folder ~ '/resource.yaml') | from_yaml_all | list }}"

- name: Apply them and run their roles until they are Ready
  ansible.builtin.command:
    argv: "{{ scenario_converge + ['--filename', lookup('ansible.builtin.env', 'MOLECULE_EPHEMERAL_DIRECTORY') ~ '/applied.yaml'] }}"
    chdir: "{{ scenario_project }}"
  register: __converge
  changed_when: __converge.rc == 0 and (__converge.stdout | from_json).changed > 0
