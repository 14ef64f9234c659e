---
# All that the role `store` needs to know about this kind. docs/write-roles/stores.md explains each key.
store_descriptor:
  label: mysql-cluster
  components: [server, replaced, restoring]
  object_names: "data-{{ cr.metadata.name }}-mysql-[0-9]+-0|\
    {{ cr.metadata.name }}(-replicas|-auth|-tls|-mysql(-([0-9]+(-0)?|nodes|config|system|ca))?)?"
  client_port: {name: mysql, port: 3306, targetPort: mysql}
  system_secret: "{{ cr.metadata.name }}-mysql-system"
  user_secrets: >-
    {{ [store_auth_secret] + [cr.spec.tls, cr.spec.importFrom | default({})] | selectattr('secretName', 'defined') | map(attribute='secretName') }}
  pods_in_status: "{{ cr.status.pods | default([]) }}"
  hook_fields: {scale: [instances], upgrade: [version, image]}
  topology_filter: rolecall.ops.mysql_topology
  rollout_step: restart_pod
  failover_groups: "{{ mysql.failover_groups }}"
  commands:
    restart: {}
    failover: {}
    backup: {kind: MySQLBackup}
    restore: {kind: MySQLRestore}
    shell:
      selector: "{{ store_selector }}"
      prefer: {rolecall.dev/role: primary}
      container: server
      command: [mysql, --defaults-file=/var/run/mysqld/client.cnf]
  connection: "{{ store_system_secret_desired | rolecall.ops.mysql_connection(__mysql_observed.nodes | default([]), __mysql_root_password) }}"

# How the modules log in.
mysql_cluster_login:
  namespace: "{{ cr.metadata.namespace }}"
  password: "{{ store_system_secret_desired['operator-password'] }}"
  ca: "{{ store_system_secret_desired['trusted.crt'] | default(omit) }}"
__mysql_replication_password: "{{ store_system_secret_desired['replication-password'] }}"
__mysql_source:
  host: "{{ store_record.importing.host }}"
  port: "{{ store_record.importing.port }}"
  username: "{{ store_system_secret_desired['import-username'] | default('') }}"
  password: "{{ store_system_secret_desired['import-password'] | default('') }}"
  verify: "{{ 'import-ca.crt' in store_system_secret_desired }}"

mysql_cluster_image: "{{ cr.spec.image | default(mysql_cluster_repository ~ ':' ~ cr.spec.version) }}"
# The StatefulSet of any one instance. Only what comes before override_pod is in the template's checksum, so a change in
# the rest restarts no pod.
__mysql_model: >-
  {{ lookup('ansible.builtin.template', 'statefulset.yml.j2') | rolecall.ops.from_manifests | first
     | rolecall.ops.override_pod({'spec': {'containers': [{'name': 'server', 'image': mysql_cluster_image, 'resources': cr.spec.resources}]}},
                                 cr.spec.podTemplate | default({}))
     | rolecall.ops.replace_probe('server', mysql_cluster_readiness_probe, cr.spec.podTemplate | default({}))
     | rolecall.ops.limit_sidecar('exporter', mysql_cluster_exporter_limits)
     | rolecall.ops.fit_pod(rolecall_cluster | default({}),
                            ([] if 'image' in cr.spec else [mysql_cluster_image]) + ([] if 'image' in cr.spec.monitoring else [mysql_cluster_exporter_image]),
                            cr.spec.podTemplate | default({}), store_pods) }}

# While the spec is not applied, the cluster keeps its size.
__mysql_instances: "{{ cr.spec.instances if store_spec_valid else store_record.instances | default(cr.spec.instances) }}"
__mysql_record_is_unsaved: "{{ store_record | rolecall.ops.record_patches(cr, store_pvcs) is truthy }}"
__mysql_wanted_layout: >-
  {{ {'statefulsets': store_statefulsets, 'pods': store_pods, 'pvcs': store_all_pvcs} | rolecall.ops.mysql_layout(__mysql_instances, now().timestamp()) }}
__mysql_releases: "{{ cr.spec | rolecall.ops.mysql_releases(store_record, store_pods) }}"
__mysql_pods_to_check_in: "{{ store_pods | rolecall.ops.mysql_pods_to_check_in(cr.spec.version, store_record.primary.pod | default('')) }}"
__mysql_certificate: >-
  {{ {} if not cr.spec.tls.enabled else store_secrets[cr.spec.tls.secretName] | default({}) if 'secretName' in cr.spec.tls
     else certificates_issued[cr.metadata.name ~ '-tls'] }}
