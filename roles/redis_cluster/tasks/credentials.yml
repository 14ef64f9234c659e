---
- name: credentials | Keep the passwords that exist and generate the rest
  ansible.builtin.set_fact:
    __redis_cluster_passwords:
      client: "{{ __redis_cluster_auth_secrets[0].data.password | default('') | b64decode or __redis_cluster_new[:32] }}"
      operator: "{{ __redis_cluster_stored['operator-password'] | default('') | b64decode or __redis_cluster_new[32:64] }}"
      replication: >-
        {{ __redis_cluster_stored['replication-password'] | default('') | b64decode or __redis_cluster_new[64:] }}
  vars:
    __redis_cluster_stored: "{{ __redis_cluster_system_secrets[0].data | default({}) }}"
    __redis_cluster_new: "{{ lookup('ansible.builtin.password', '/dev/null', length=96, chars=['ascii_letters', 'digits']) }}"
  no_log: true

- name: credentials | Write the ACL file
  ansible.builtin.set_fact:
    __redis_cluster_acl: "{{ lookup('ansible.builtin.template', 'users.acl.j2') }}"
  no_log: true

- name: credentials | Store the Secrets
  kubernetes.core.k8s:
    namespace: "{{ __redis_cluster_namespace }}"
    definition: "{{ lookup('ansible.builtin.template', 'secrets.yml.j2') | from_yaml_all | list }}"
    apply: true
    server_side_apply: "{{ __redis_cluster_apply }}"
  when: >-
    __redis_cluster_system_secrets[0].data['users.acl'] | default('') | b64decode != __redis_cluster_acl
    or (cr.spec.auth.enabled and __redis_cluster_auth_secrets | length == 0)
  no_log: true
