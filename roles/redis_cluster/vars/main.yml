---
__redis_cluster_name: "{{ cr.metadata.name }}"
__redis_cluster_namespace: "{{ cr.metadata.namespace }}"
__redis_cluster_formed: "{{ store_record.formed | default(false) }}"

# These labels are in the StatefulSets' selectors, which are immutable.
__redis_cluster_selector:
  app.kubernetes.io/name: redis-cluster
  app.kubernetes.io/instance: "{{ cr.metadata.name }}"
  app.kubernetes.io/component: server
__redis_cluster_labels: "{{ __redis_cluster_selector | combine({'app.kubernetes.io/managed-by': 'rolecall'}) }}"
__redis_cluster_label_query: "{{ __redis_cluster_selector.items() | map('join', '=') | join(',') }}"
__redis_cluster_list_args:
  namespace: "{{ cr.metadata.namespace }}"
  label_selector: "{{ __redis_cluster_label_query }}"
# How to recognise the cluster's own objects. `names` is a regular expression for all of their names.
__redis_cluster_identity:
  kind: "{{ cr.kind }}"
  group: "{{ cr.apiVersion.partition('/')[0] }}"
  name: "{{ cr.metadata.name }}"
  label: redis-cluster
  names: "data-{{ cr.metadata.name }}-shard-[0-9]+-[0-9]{1,2}|\
    {{ cr.metadata.name }}(-shard-[0-9]+(-[0-9]{1,2}(-external)?)?|-auth|-tls|-redis(-(nodes|config|system|ca|restore))?)?"

# The spec fields whose change triggers each kind of hook.
__redis_cluster_hook_fields: {scale: [shards, replicasPerShard], upgrade: [engine, version, image]}
# What to record once the cluster matches its spec. Later runs compare the spec with it, to find which hooks are due.
__redis_cluster_settled_status: >-
  {{ {'settled': cr.spec | rolecall.ops.settled_spec(__redis_cluster_hook_fields), 'begun': none}
     if __redis_cluster_health.ready and __redis_cluster_spec_valid and not __redis_cluster_has_hooks else {} }}
__redis_cluster_has_hooks: "{{ rolecall_hooks | default({}) | length > 0 }}"
# False after a spec error or a failure to apply the spec. The cluster is then healed, but no planned step is taken.
__redis_cluster_spec_valid: "{{ __redis_cluster_spec_errors | length == 0 and __redis_cluster_apply_failed is not defined }}"
__redis_cluster_spec_error_reason: >-
  {{ 'NameTaken' if __redis_cluster_name_conflicts | default([]) and __redis_cluster_spec_errors == __redis_cluster_name_conflicts
     else 'InvalidSpec' }}
# Whether the maintenance window and the operator's limit on rollouts allow a restart now.
__redis_cluster_computed_rollout_gate: "{{ cr.spec | rolecall.ops.rollout_gate(rolecall_turn | default(true), now().timestamp()) }}"
__redis_cluster_config_map_data: >-
  {{ dict(__redis_cluster_config_maps | map(attribute='metadata.name') | zip(__redis_cluster_config_maps | map(attribute='data', default={}))) }}
__redis_cluster_stored_settings: "{{ __redis_cluster_config_map_data[cr.metadata.name ~ '-redis-config']['settings.json'] | default('{}') | from_json }}"
__redis_cluster_restore_marker: "{{ __redis_cluster_config_map_data[cr.metadata.name ~ '-redis-restore'] | default({}) }}"
__redis_cluster_stored_pending_restore: "{{ store_record.loading | default(__redis_cluster_restore_marker) }}"
# One dict for each pod, with its state in Kubernetes and the settings that its server should have.
__redis_cluster_computed_members: >-
  {{ {'pods': __redis_cluster_pods, 'pvcs': __redis_cluster_pvcs, 'k8s_nodes': __redis_cluster_k8s_nodes}
     | rolecall.ops.redis_members(__redis_cluster_statefulsets, cr, now().timestamp())
     | rolecall.ops.redis_with_settings(__redis_cluster_settings, __redis_cluster_hostnames,
                                        cr.spec.externalAccess.enabled, __redis_cluster_system_secret_desired.get('tls-current'))
     | rolecall.ops.redis_with_maxmemory(__redis_cluster_pods, __redis_cluster_settings) }}
__redis_cluster_restoring: "{{ cr.spec.restoreFrom is defined and __redis_cluster_pending_restore | length > 0 }}"
__redis_cluster_rollout_pending: "{{ (__redis_cluster_plan.restart + __redis_cluster_plan.fail_over) | length > 0 and __redis_cluster_spec_valid }}"
__redis_cluster_healing_steps: [replace, meet, promote, claim, replicate, forget, repair]
__redis_cluster_moves: >-
  {{ (__redis_cluster_plan.masters | rolecall.ops.redis_slot_moves if __redis_cluster_plan.masters else {"moves": [], "remaining": 0})
     | combine({"refusal": __redis_cluster_reshard_refusal | default(none)}) }}
# The number of pods and the volume size of each shard.
__redis_cluster_layout: "{{ __redis_cluster_live_statefulsets | rolecall.ops.redis_layout(__redis_cluster_pvcs, cr.spec) }}"

# Clients are redirected to names instead of pod IPs if they must verify a certificate, or are outside Kubernetes.
__redis_cluster_pod_domain: "{{ cr.metadata.name }}-redis-nodes.{{ cr.metadata.namespace }}.svc.{{ redis_cluster_domain }}"
__redis_cluster_hostnames: >-
  {{ __redis_cluster_layout | rolecall.ops.redis_hostnames(
       cr.metadata.name, __redis_cluster_services if cr.spec.externalAccess.enabled else [], __redis_cluster_pod_domain)
     if cr.spec.tls.enabled or cr.spec.externalAccess.enabled else {} }}

__redis_cluster_auth_secret: "{{ cr.spec.auth.secretName | default(cr.metadata.name ~ '-auth') }}"
__redis_cluster_secret_names: >-
  {{ [cr.metadata.name ~ '-redis-system', __redis_cluster_auth_secret]
     + cr.spec.auth.users | default([]) | map(attribute='secretName')
     + ([cr.spec.tls.secretName] if 'secretName' in cr.spec.tls else []) }}
__redis_cluster_needs_auth_secret: >-
  {{ __redis_cluster_spec_valid and cr.spec.auth.enabled and __redis_cluster_auth_secret not in __redis_cluster_secrets }}
__redis_cluster_certificate: >-
  {{ __redis_cluster_secrets[cr.spec.tls.secretName] | default({}) if 'secretName' in cr.spec.tls
     else certificates_issued[__redis_cluster_name ~ '-tls'] }}
__redis_cluster_ca_bundle: >-
  {{ __redis_cluster_system_secret_desired[__redis_cluster_system_secret_desired['tls-current'] ~ '-ca.crt']
     ~ __redis_cluster_system_secret_desired['tls-previous-ca.crt']
     if cr.spec.tls.enabled else omit }}

__redis_cluster_connection:
  namespace: "{{ cr.metadata.namespace }}"
  username: rolecall-operator
  password: "{{ __redis_cluster_system_secret_desired['operator-password'] }}"
  ca: "{{ __redis_cluster_ca_bundle }}"
# A NetworkPolicy can admit the operator only if it runs in a pod. Otherwise use port-forward, which no policy blocks.
__redis_cluster_operator_pods: "{{ (lookup('ansible.builtin.env', 'ROLECALL_OPERATOR_PODS') or '{}') | from_json }}"
__redis_cluster_network_env: >-
  {{ {'ROLECALL_POD_NETWORK': 'port-forward'} if __redis_cluster_ingress_restricted and not lookup('ansible.builtin.env', 'KUBERNETES_SERVICE_HOST') else {} }}

__redis_cluster_users: >-
  {{ __redis_cluster_own_users + __redis_cluster_layout | rolecall.ops.redis_replication_users
     + cr.spec.auth.users | default([]) }}
__redis_cluster_own_users:
  - {name: default, rules: "~* &* +@all"}  # without this entry, anyone could log in as default
  - {name: rolecall-operator, rules: "~* &* +@all"}
  - {name: rolecall-exporter, rules: "-@all +ping +info +client|setname +cluster|info +latency +slowlog"}

# The configuration that a scratch server must accept before any of it reaches a pod.
__redis_cluster_config_lines: >-
  {{ redis_cluster_default_config | combine(cr.spec.config | default({}))
     | rolecall.ops.redis_config_lines(cr.spec.auth.users | default([])) }}

# Merged into the pod template of statefulsets.yml.j2. spec.podTemplate is merged after this.
__redis_cluster_pod_from_spec:
  spec:
    containers:
      - name: server
        image: "{{ __redis_cluster_server.image }}"
        resources: "{{ cr.spec.resources }}"
__redis_cluster_server:
  engine: "{{ cr.spec.engine }}"
  version: "{{ cr.spec.version }}"
  image: "{{ cr.spec.image | default(redis_cluster_repositories[cr.spec.engine] ~ ':' ~ cr.spec.version) }}"

__redis_cluster_server_side_apply:
  field_manager: rolecall
  force_conflicts: true
