---
# All that the role `store` needs to know about this kind. docs/write-roles/stores.md explains each key.
store_descriptor:
  label: redis-replication
  components: [server, replaced]
  object_names: "data[0-9]*-{{ cr.metadata.name }}-redis-[0-9]|\
    {{ cr.metadata.name }}(-replicas|-auth|-tls|-redis(-([0-9]|nodes|config|system|ca|restore))?)?"
  client_port: {name: redis, port: 6379, targetPort: redis}
  system_secret: "{{ cr.metadata.name }}-redis-system"
  user_secrets: >-
    {{ [store_auth_secret] + cr.spec.auth.users | default([]) | map(attribute='secretName')
       + [cr.spec.tls, cr.spec.importFrom | default({})] | selectattr('secretName', 'defined') | map(attribute='secretName') }}
  pods_in_status: "{{ cr.status.pods | default([]) }}"
  hook_fields: {scale: [instances], upgrade: [engine, version, image]}
  topology_filter: rolecall.ops.redis_replication_topology
  rollout_step: restart_pod
  failover_groups: "{{ redis.failover_groups }}"
  commands:
    restart: {}
    failover: {}
    backup: {kind: RedisBackup}
    restore: {kind: RedisRestore}
    shell:
      selector: "{{ store_selector }}"
      prefer: {rolecall.dev/role: primary}
      container: server
      command: "{{ redis_server_client }}"
  connection: >-
    {{ store_system_secret_desired | rolecall.ops.redis_connection((__redis_observed | default(redis_server_probed)).nodes, redis_server_client_password) }}

# All that the role `redis_server` needs to know about this kind. Its vars/main.yml explains each.
redis_server_shape: [1, "{{ cr.spec.instances }}"]
redis_server_wanted_layout: "{{ store_statefulsets | rolecall.ops.redis_replication_layout(store_pvcs, store_resource.spec) }}"
redis_server_sample_labels: {}
redis_server_needed_names: "{{ lookup('ansible.builtin.template', 'names.j2') }}"
redis_server_more_spec_errors: "{{ cr | rolecall.ops.redis_replication_problems(store_secrets, redis_server_databases, store_record) }}"
# A replica dials an address that another store's pod may have taken. That one lacks this user, even if it is a clone.
redis_server_replication_users:
  - {name: "rolecall-replication-{{ cr.metadata.namespace }}.{{ cr.metadata.name }}", login: rolecall-replication, rules: "~* &* +@all -psync -sync"}
redis_server_service_names: ["{{ cr.metadata.name }}", "{{ cr.metadata.name }}-replicas"]
redis_server_external_addresses: []
redis_server_manifests: "{{ lookup('ansible.builtin.template', 'shared.yml.j2') | rolecall.ops.from_manifests }}"
# There is no port to protect. A policy is needed only to let the pods and the operator through other policies.
redis_server_wants_policy: "{{ cr.spec.networkPolicy.enabled and redis_server_ingress_restricted }}"
redis_server_public_ports: [{protocol: TCP, port: 1, endPort: 65535}]
redis_server_status_without_servers: {pods: null, primary: null, instances: 0, readyInstances: 0}
redis_server_default_config: "{{ redis_default_config }}"
redis_server_repositories: "{{ redis_repositories }}"
redis_server_exporter_image: "{{ redis_exporter_image }}"
redis_server_exporter_limits: "{{ redis_exporter_limits }}"
redis_server_domain: "{{ redis_domain }}"
redis_server_memory_share: "{{ redis_memory_share }}"
redis_server_readiness_probe: "{{ redis_readiness_probe }}"

__redis_replication_password: "{{ store_system_secret_desired['replication-password'] }}"
__redis_source_login: "{{ store_secrets[cr.spec.importFrom.secretName | default('')] | default({}) | rolecall.ops.redis_source_login }}"
# The Service says for which data it has selected its pod. A restore in place, or a start from nothing, changes this.
__redis_volumes: "{{ store_record.id }}/{{ redis_server_volume_name }}"
# During a restore, the Services select a label that no pod has, so that no client sees partial data.
__redis_closed: "{{ {'rolecall.dev/restored': 'not-yet'} if redis_server_is_closed else {} }}"
