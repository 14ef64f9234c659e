---
- name: credentials | Issue or renew the certificate
  ansible.builtin.include_tasks: issue_certificate.yml
  when: cr.spec.tls.enabled and cr.spec.tls.secretName is not defined

- name: credentials | Keep the passwords that exist and generate the rest
  ansible.builtin.set_fact:
    __redis_cluster_passwords: >-
      {{ __redis_cluster_stored | rolecall.ops.redis_passwords(cr.spec.auth, __redis_cluster_auth_secret, __redis_cluster_secrets) }}
  no_log: true

# Pods read this one Secret, so that what a user's Secret holds reaches them only once it has been checked.
- name: credentials | Work out what the system Secret must hold
  ansible.builtin.set_fact:
    __redis_cluster_system: "{{ __redis_cluster_logins | combine(__redis_cluster_tls_files) }}"
  vars:
    # Under a spec that is refused, old passwords still end and the certificate is still renewed.
    __redis_cluster_logins: >-
      {{ __redis_cluster_stored | rolecall.ops.redis_logins(
           __redis_cluster_users, __redis_cluster_passwords, now().timestamp(), cr.spec.auth.overlapSeconds)
         if __redis_cluster_accepted else __redis_cluster_stored | rolecall.ops.redis_without_expired(now().timestamp()) }}
    __redis_cluster_tls_files: >-
      {{ __redis_cluster_certificate | rolecall.ops.redis_tls_files(__redis_cluster_stored)
         if cr.spec.tls.enabled and (__redis_cluster_accepted or not __redis_cluster_certificate | rolecall.ops.certificate_problems)
         else {} }}
    __redis_cluster_certificate: >-
      {{ __redis_cluster_secrets[cr.spec.tls.secretName] | default({}) if 'secretName' in cr.spec.tls
         else certificates_issued[__redis_cluster_name ~ '-tls'] }}
  no_log: true

- name: credentials | Store the Secrets
  kubernetes.core.k8s:
    namespace: "{{ __redis_cluster_namespace }}"
    definition: "{{ lookup('ansible.builtin.template', 'secrets.yml.j2') | from_yaml_all | list }}"
    apply: true
    server_side_apply: "{{ __redis_cluster_apply }}"
  when: __redis_cluster_system != __redis_cluster_stored
  no_log: true
