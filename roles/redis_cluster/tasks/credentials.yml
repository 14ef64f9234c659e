---
- name: credentials | Reserve the name of a new cluster
  ansible.builtin.include_role:
    name: rolecall.ops.store
    tasks_from: reserve_name.yml
  when: not (__redis_cluster_system_secret_current or __redis_cluster_services)
  vars:
    store_labels: "{{ __redis_cluster_labels }}"
    store_port: {name: redis, port: 6379, targetPort: redis}

- name: credentials | Issue or renew the certificate
  ansible.builtin.include_tasks: issue_certificate.yml
  when: cr.spec.tls.enabled and cr.spec.tls.secretName is not defined

- name: credentials | Keep the existing passwords and generate the missing ones
  ansible.builtin.set_fact:
    __redis_cluster_passwords: >-
      {{ __redis_cluster_system_secret_current | rolecall.ops.redis_passwords(cr.spec.auth, __redis_cluster_auth_secret, __redis_cluster_secrets) }}
  no_log: true

# Pods mount only the system Secret, so the contents of a user's Secret reach them only after validation.
- name: credentials | Build the contents of the system Secret
  ansible.builtin.set_fact:
    __redis_cluster_system_secret_desired: "{{ __redis_cluster_logins | combine(__redis_cluster_tls_files) }}"
  vars:
    # Even while the spec is invalid, old passwords expire and the certificate is renewed.
    __redis_cluster_logins: >-
      {{ __redis_cluster_system_secret_current | rolecall.ops.redis_logins(
           __redis_cluster_users, __redis_cluster_passwords, now().timestamp(), cr.spec.auth.overlapSeconds)
         if __redis_cluster_spec_valid else __redis_cluster_system_secret_current | rolecall.ops.redis_without_expired(now().timestamp()) }}
    __redis_cluster_tls_files: >-
      {{ __redis_cluster_certificate | rolecall.ops.redis_tls_files(__redis_cluster_system_secret_current)
         if cr.spec.tls.enabled and (__redis_cluster_spec_valid or not __redis_cluster_certificate | rolecall.ops.certificate_problems)
         else {} }}
  no_log: true

- name: credentials | Store the Secrets
  ansible.builtin.include_tasks: store_secrets.yml
  when: __redis_cluster_system_secret_desired != __redis_cluster_system_secret_current
