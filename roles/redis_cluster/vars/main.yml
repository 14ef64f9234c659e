---
# All that the role `store` needs to know about this kind. docs/write-roles/stores.md explains each key.
store_descriptor:
  label: redis-cluster
  components: [server, replaced]
  object_names: "data[0-9]*-{{ cr.metadata.name }}-shard-[0-9]+-[0-9]{1,2}|\
    {{ cr.metadata.name }}(-shard-[0-9]+(-[0-9]{1,2}(-external)?)?|-auth|-tls|-redis(-(nodes|config|system|ca|restore))?)?"
  client_port: {name: redis, port: 6379, targetPort: redis}
  system_secret: "{{ cr.metadata.name }}-redis-system"
  user_secrets: >-
    {{ [store_auth_secret] + cr.spec.auth.users | default([]) | map(attribute='secretName')
       + ([cr.spec.tls.secretName] if 'secretName' in cr.spec.tls else []) }}
  pods_in_status: "{{ cr.status.shards | default([]) | map(attribute='nodes') | flatten }}"
  hook_fields: {scale: [shards, replicasPerShard], upgrade: [engine, version, image]}
  topology_filter: rolecall.ops.redis_topology
  rollout_step: restart_pod
  failover_groups: "{{ redis.failover_groups }}"
  commands:
    restart: {}
    failover: {}
    backup: {kind: RedisBackup}
    restore: {kind: RedisRestore}
    shell:
      selector: "{{ store_selector }}"
      container: server
      command: "{{ redis_server_client + ['-c'] }}"
  connection: >-
    {{ store_system_secret_desired | rolecall.ops.redis_connection(
         (__redis_cluster_observed | default(redis_server_probed)).nodes, redis_server_client_password) }}

# All that the role `redis_server` needs to know about this kind. Its vars/main.yml explains each.
redis_server_shape: ["{{ store_resource.spec.shards }}", "{{ cr.spec.replicasPerShard + 1 }}"]
redis_server_wanted_layout: "{{ store_statefulsets | rolecall.ops.redis_layout(store_pvcs, store_resource.spec) }}"
redis_server_sample_labels: {rolecall.dev/shard: "0"}
redis_server_needed_names: "{{ lookup('ansible.builtin.template', 'names.j2') }}"
redis_server_more_spec_errors: []
redis_server_replication_users: "{{ redis_server_layout | rolecall.ops.redis_replication_users }}"
redis_server_service_names: ["{{ cr.metadata.name }}"]
redis_server_external_addresses: "{{ __redis_cluster_hostnames.values() | selectattr('outside') | map(attribute='name') }}"
redis_server_manifests: "{{ lookup('ansible.builtin.template', 'shared.yml.j2') | rolecall.ops.from_manifests }}"
redis_server_wants_policy: "{{ cr.spec.networkPolicy.enabled }}"
# All but the bus port. It has no password, and a MEET from outside would merge two clusters.
redis_server_public_ports: [{protocol: TCP, port: 1, endPort: 16378}, {protocol: TCP, port: 16380, endPort: 65535}]
redis_server_status_without_servers: {shards: null, readyShards: 0, slotsToMove: null}
redis_server_default_config: "{{ redis_cluster_default_config }}"
redis_server_repositories: "{{ redis_cluster_repositories }}"
redis_server_exporter_image: "{{ redis_cluster_exporter_image }}"
redis_server_exporter_limits: "{{ redis_cluster_exporter_limits }}"
redis_server_domain: "{{ redis_cluster_domain }}"
redis_server_memory_share: "{{ redis_cluster_memory_share }}"
redis_server_readiness_probe: "{{ redis_cluster_readiness_probe }}"
