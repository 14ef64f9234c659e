---
- name: store_secrets | Store the system Secret, and a new password for root
  kubernetes.core.k8s:
    namespace: "{{ cr.metadata.namespace }}"
    definition: "{{ lookup('ansible.builtin.template', 'secrets.yml.j2') | from_yaml_all | list }}"
    apply: true
    server_side_apply: "{{ store_server_side_apply }}"
  no_log: true
