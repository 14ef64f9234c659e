---
# For a store whose runs fail, possibly before they reach credentials.yml. load_certificate.yml follows it.
- name: renew_certificate | Issue the certificate, if it is due
  ansible.builtin.include_tasks: issue_certificate.yml
  when: cr.spec.tls.secretName is not defined

- name: renew_certificate | Add the certificate to the contents of the system Secret
  ansible.builtin.set_fact:
    store_system_secret_desired: >-
      {{ store_system_secret if __redis_server_certificate | rolecall.ops.certificate_problems
         else store_system_secret | rolecall.ops.redis_with_certificate(__redis_server_certificate) }}
  no_log: true

- name: renew_certificate | Store the system Secret
  ansible.builtin.include_tasks: store_secrets.yml
  when: store_system_secret_desired != store_system_secret
  vars:
    __redis_server_needs_auth_secret: false
