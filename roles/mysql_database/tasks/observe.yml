---
- name: observe | Read the Secrets, and find the primary
  ansible.builtin.set_fact:
    __mysql_database_secrets: >-
      {{ query('rolecall.ops.objects', __mysql_database_names.password_secret, __mysql_database_names.connection_secret,
               kind='Secret', namespace=cr.metadata.namespace) | flatten(1) }}
    __mysql_database_primary: "{{ lookup('rolecall.ops.mysql_server', cr.spec.cluster, namespace=cr.metadata.namespace) }}"
  no_log: true

- name: observe | Pick out the passwords, and the Secrets that were created for this resource
  ansible.builtin.set_fact:
    __mysql_database_passwords: "{{ __mysql_database_secrets | rolecall.ops.mysql_database_passwords(cr) }}"
    __mysql_database_own_secrets: "{{ __mysql_database_own }}"
    __mysql_database_connection_is_taken: >-
      {{ __mysql_database_names.connection_secret in __mysql_database_secrets | map(attribute='metadata.name') | difference(__mysql_database_own) }}
  vars:
    __mysql_database_own: "{{ __mysql_database_secrets | rolecall.ops.created_for(cr) | map(attribute='metadata.name') }}"
  no_log: true

- name: observe | Ask the primary
  rolecall.ops.mysql_database_info:
    namespace: "{{ cr.metadata.namespace }}"
    password: "{{ __mysql_database_primary.login.password }}"
    ca: "{{ __mysql_database_primary.login.ca }}"
    node: "{{ __mysql_database_subject.node }}"
    database: "{{ __mysql_database_subject.database }}"
    user: "{{ __mysql_database_subject.user }}"
    character_set: "{{ __mysql_database_subject.character_set }}"
    collation: "{{ __mysql_database_subject.collation }}"
    timeout: "{{ __mysql_database_subject.timeout }}"
  register: __mysql_database_observed
  failed_when: false  # a cluster that is starting or failing over is something to wait for
  when: __mysql_database_primary.server is not none

- name: observe | Try the password on an account that someone else has created
  rolecall.ops.mysql_call:
    module: community.mysql.mysql_query
    args:
      login_user: "{{ __mysql_database_names.user }}"
      login_password: "{{ __mysql_database_passwords.wanted }}"
      query: SELECT 1
  register: __mysql_database_login
  failed_when: false
  check_mode: false
  when:
    - __mysql_database_observed.account | default(none) is not none and __mysql_database_names.user not in __mysql_database_observed.marks
    - __mysql_database_passwords.wanted is truthy and not __mysql_database_is_deleted

- name: observe | Set the view  # noqa: var-naming[no-role-prefix] (the name that the conditions use)
  ansible.builtin.set_fact:
    database: >-
      {{ __mysql_database_observed | rolecall.ops.mysql_database_view(cr, __mysql_database_others, __mysql_database_logins, now().timestamp())
         if 'marks' in __mysql_database_observed else none }}
  vars:
    __mysql_database_others: >-
      {{ [] if __mysql_database_observed | rolecall.ops.mysql_database_is_undisputed(cr) and not __mysql_database_is_deleted
         else query('rolecall.ops.objects', {'kind': cr.kind}, api_version=cr.apiVersion, namespace=cr.metadata.namespace, managed_fields=false)[0] }}
    __mysql_database_logins: >-
      {{ __mysql_database_passwords | combine({'operator': __mysql_database_primary.login.password, 'logs_in': 'query_result' in __mysql_database_login}) }}
