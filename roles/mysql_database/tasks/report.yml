---
# The Secret gets a password only once it works. Until then it keeps its last one, and still follows the CA.
- name: report | Work out the connection Secret
  ansible.builtin.set_fact:
    __mysql_database_connection: >-
      {{ __mysql_database_binding | rolecall.ops.connection_secret(cr, __mysql_database_secrets, 3306, __mysql_database_labels)
         if __mysql_database_primary.login is not none and __mysql_database_binding.password else none }}
  vars:
    __mysql_database_works: "{{ database is not none and database.settled and database.problem is none }}"
    __mysql_database_binding:
      type: mysql
      scheme: mysql
      service: "{{ cr.spec.cluster }}"
      database: "{{ __mysql_database_names.database }}"
      username: "{{ __mysql_database_names.user }}"
      password: "{{ __mysql_database_passwords['wanted' if __mysql_database_works else 'published'] }}"
      accepted: true
      login_in_uri: true
      files: "{{ __mysql_database_primary.certificates | dict2items | selectattr('key', 'eq', 'ca.crt') | items2dict }}"
      server_certificate: "{{ __mysql_database_primary.certificates['tls.crt'] | default(none) }}"
  no_log: true

- name: report | Write the connection Secret
  kubernetes.core.k8s:
    namespace: "{{ cr.metadata.namespace }}"
    definition: "{{ __mysql_database_connection.manifest }}"
    apply: true
    server_side_apply: {field_manager: rolecall, force_conflicts: true}
  when: __mysql_database_connection is not none and __mysql_database_connection.manifest is not none
  no_log: true

- name: report | Report the state, and leave a check for changes inside the server
  rolecall.ops.report:
    ready: "{{ __mysql_database_health.ready }}"
    stalled: "{{ __mysql_database_health.stalled }}"
    reason: "{{ __mysql_database_health.reason }}"
    message: "{{ __mysql_database_health.message }}"
    status: "{{ __mysql_database_health.status | combine(__mysql_database_connection.status if __mysql_database_connection else {}) }}"
    requeue_after: "{{ __mysql_database_health.requeue_after or omit }}"
    checks: "{{ [] if database is none else [__mysql_database_check] }}"
  vars:
    __mysql_database_health: "{{ database | rolecall.ops.mysql_database_health(cr, __mysql_database_run, now().timestamp()) }}"
    __mysql_database_run:
      connection_is_taken: "{{ __mysql_database_connection_is_taken }}"
      password_problem: "{{ __mysql_database_passwords.problem }}"
      obstacle: "{{ __mysql_database_obstacle }}"
      has_cluster: "{{ __mysql_database_primary.has_service or __mysql_database_clusters is truthy }}"
