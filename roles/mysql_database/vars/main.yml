---
__mysql_database_names: "{{ cr | rolecall.ops.mysql_database_names }}"
__mysql_database_labels:
  app.kubernetes.io/name: mysql-database
  app.kubernetes.io/instance: "{{ cr.metadata.name }}"
  app.kubernetes.io/managed-by: rolecall
__mysql_database_is_deleted: "{{ 'deletionTimestamp' in cr.metadata }}"
# For how many seconds a deletion with the policy Retain waits for a cluster that is down.
__mysql_database_deletion_patience: 120

# The arguments of mysql_database_info, for the run and for its check.
__mysql_database_question: "{{ __mysql_database_primary.login | combine(__mysql_database_subject) }}"
__mysql_database_subject:
  node: "{{ __mysql_database_primary.server }}"
  database: "{{ __mysql_database_names.database }}"
  user: "{{ __mysql_database_names.user }}"
  character_set: "{{ cr.spec.characterSet | default(none) }}"
  collation: "{{ cr.spec.collation | default(none) }}"
  timeout: 3
__mysql_database_check:
  name: database
  module: rolecall.ops.mysql_database_info
  args: "{{ __mysql_database_question }}"
  returned: "{{ __mysql_database_observed }}"
  # `writable` counts only while a change waits for it, so that a restart of a replica starts no run.
  compare: "{{ ['database', 'account', 'other_hosts', 'marks', 'pattern'] + ([] if database.writable else ['writable']) }}"
  every: "{{ '30s' if database.writable else '5s' }}"

# This is read only when needed. Otherwise each change of the cluster's status would start a run for all its databases.
__mysql_database_clusters: >-
  {{ query('rolecall.ops.objects', cr.spec.cluster, api_version=cr.apiVersion, kind='MySQLCluster', namespace=cr.metadata.namespace)[0] }}
# Why nothing can be changed now, or empty.
__mysql_database_obstacle: >-
  {{ 'has no primary' if __mysql_database_primary.server is none
     else 'does not answer (' ~ __mysql_database_observed.msg ~ ')' if database is none
     else '' if database.writable else 'accepts no writes now' }}
