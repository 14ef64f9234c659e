---
- name: store_secrets | Store the system Secret, and a new password for clients
  kubernetes.core.k8s:
    namespace: "{{ __redis_cluster_namespace }}"
    definition: "{{ lookup('ansible.builtin.template', 'secrets.yml.j2') | from_yaml_all | list }}"
    apply: true
    server_side_apply: "{{ __redis_cluster_server_side_apply }}"
  no_log: true
