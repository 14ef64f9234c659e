---
- name: select_primary | Make the Service select the recorded primary
  kubernetes.core.k8s:
    namespace: "{{ cr.metadata.namespace }}"
    definition: "{{ [lookup('ansible.builtin.template', 'primary_service.yml.j2') | from_yaml] | rolecall.ops.changed_manifests([]) }}"
    apply: true
    server_side_apply: "{{ store_server_side_apply }}"

- name: select_primary | Note which pod it selects
  ansible.builtin.set_fact:
    __mysql_selected: "{{ store_record.primary.pod }}"
    __mysql_fenced: false
