---
# What `rolecall images` lists for a MySQLCluster. docs/internals/new-store.md explains the keys.
programs: {mysql: {}}
example: {version: 8.4.2, monitoring: {enabled: true}}
images:
  - default: "{{ mysql_cluster_repository }}:{{ cr.spec.version }}"
    replaced_by: "{{ cr.spec.image | default('') }}"
  - default: "{{ mysql_cluster_exporter_image }}"
    replaced_by: "{{ cr.spec.monitoring.image | default('') }}"
    when: cr.spec.monitoring.enabled
