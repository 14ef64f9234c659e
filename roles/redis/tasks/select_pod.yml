---
- name: select_pod | Make the Service select the primary
  kubernetes.core.k8s:
    namespace: "{{ cr.metadata.namespace }}"
    definition: >-
      {{ [lookup('ansible.builtin.template', 'primary_service.yml.j2', template_vars=__redis_choice) | from_yaml] | rolecall.ops.changed_manifests([]) }}
    apply: true
    server_side_apply: "{{ store_server_side_apply }}"
  vars:
    __redis_choice: {__redis_selected: "{{ __redis_successor.pod }}"}

- name: select_pod | Note which pod it selects
  ansible.builtin.set_fact:
    __redis_selected: "{{ __redis_successor.pod }}"
