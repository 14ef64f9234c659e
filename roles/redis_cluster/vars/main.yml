---
# All that the role `store` needs to know about this kind. docs/write-roles/stores.md explains each key.
store_descriptor:
  label: redis-cluster
  components: [server]
  object_names: "data-{{ cr.metadata.name }}-shard-[0-9]+-[0-9]{1,2}|\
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

# How the modules log in.
__redis_cluster_login:
  namespace: "{{ cr.metadata.namespace }}"
  username: rolecall-operator
  password: "{{ store_system_secret_desired['operator-password'] }}"
  ca: "{{ __redis_cluster_ca_bundle if cr.spec.tls.enabled else omit }}"
__redis_cluster_ca_bundle: >-
  {{ store_system_secret_desired[store_system_secret_desired['tls-current'] ~ '-ca.crt'] ~ store_system_secret_desired['tls-previous-ca.crt'] }}
# A NetworkPolicy can admit the operator only if it runs in a pod. Otherwise use port-forward, which no policy blocks.
__redis_cluster_network_env: >-
  {{ {'ROLECALL_POD_NETWORK': 'port-forward'} if __redis_cluster_ingress_restricted and not lookup('ansible.builtin.env', 'KUBERNETES_SERVICE_HOST') else {} }}

__redis_cluster_pod_domain: "{{ cr.metadata.name }}-redis-nodes.{{ cr.metadata.namespace }}.svc.{{ redis_cluster_domain }}"
__redis_cluster_certificate: >-
  {{ store_secrets[cr.spec.tls.secretName] | default({}) if 'secretName' in cr.spec.tls else certificates_issued[cr.metadata.name ~ '-tls'] }}

__redis_cluster_own_users:
  - {name: default, rules: "~* &* +@all"}  # without this entry, anyone could log in as default
  - {name: rolecall-operator, rules: "~* &* +@all"}
  - {name: rolecall-exporter, rules: "-@all +ping +info +client|setname +cluster|info +latency +slowlog"}

__redis_cluster_server:
  engine: "{{ cr.spec.engine }}"
  version: "{{ cr.spec.version }}"
  image: "{{ cr.spec.image | default(redis_cluster_repositories[cr.spec.engine] ~ ':' ~ cr.spec.version) }}"
# Merged into the pod template of statefulsets.yml.j2. spec.podTemplate is merged after this.
__redis_cluster_pod_from_spec:
  spec:
    containers:
      - name: server
        image: "{{ __redis_cluster_server.image }}"
        resources: "{{ cr.spec.resources }}"
# Only what comes before override_pod is in the template's checksum. A change in the rest restarts no pod.
__redis_cluster_desired_statefulsets: >-
  {{ lookup('ansible.builtin.template', 'statefulsets.yml.j2') | rolecall.ops.from_manifests
     | map('rolecall.ops.override_pod', __redis_cluster_pod_from_spec, cr.spec.podTemplate | default({}))
     | map('rolecall.ops.redis_with_default_maxmemory', redis_cluster_memory_share)
     | map('rolecall.ops.replace_probe', 'server', redis_cluster_readiness_probe, cr.spec.podTemplate | default({}))
     | map('rolecall.ops.limit_sidecar', 'exporter', redis_cluster_exporter_limits)
     | map('rolecall.ops.fit_pod', rolecall_cluster | default({}),
           ([] if 'image' in cr.spec else [__redis_cluster_server.image]) + ([] if 'image' in cr.spec.monitoring else [redis_cluster_exporter_image]),
           cr.spec.podTemplate | default({}), store_pods)
     | list }}
