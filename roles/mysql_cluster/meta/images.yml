---
# What `rolecall images` lists for a MySQLCluster. docs/internals/new-store.md explains the keys.
programs: {mysql: {}}
example: {version: 8.4.2}
images:
  - default: "{{ mysql_cluster_repository }}:{{ cr.spec.version }}"
    replaced_by: "{{ cr.spec.image | default('') }}"
