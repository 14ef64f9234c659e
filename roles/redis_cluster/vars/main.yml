---
__redis_cluster_name: "{{ cr.metadata.name }}"
__redis_cluster_namespace: "{{ cr.metadata.namespace }}"
__redis_cluster_formed: "{{ cr.status.formed | default(false) }}"

# These labels are in the selectors of StatefulSets, which can never change.
__redis_cluster_selector:
  app.kubernetes.io/name: redis-cluster
  app.kubernetes.io/instance: "{{ cr.metadata.name }}"
  app.kubernetes.io/component: server
__redis_cluster_labels: "{{ __redis_cluster_selector | combine({'app.kubernetes.io/managed-by': 'rolecall'}) }}"
__redis_cluster_label_query: "{{ __redis_cluster_selector.items() | map('join', '=') | join(',') }}"
__redis_cluster_ours:
  namespace: "{{ cr.metadata.namespace }}"
  label_selector: "{{ __redis_cluster_label_query }}"

__redis_cluster_steps: {scale: [shards, replicasPerShard], upgrade: [engine, version, image]}
__redis_cluster_has_hooks: "{{ rolecall_hooks | default({}) | length > 0 }}"
__redis_cluster_accepted: "{{ __redis_cluster_problems | length == 0 }}"
__redis_cluster_restoring: "{{ cr.spec.restoreFrom is defined and __redis_cluster_unrestored | length > 0 }}"
__redis_cluster_could_roll: "{{ (__redis_cluster_plan.restart + __redis_cluster_plan.fail_over) | length > 0 and __redis_cluster_accepted }}"
__redis_cluster_healing_steps: [replace, meet, promote, claim, replicate, forget, repair]
__redis_cluster_moves: >-
  {{ (__redis_cluster_plan.masters | rolecall.ops.redis_slot_moves if __redis_cluster_plan.masters else {"moves": [], "remaining": 0})
     | combine({"refusal": __redis_cluster_reshard_refusal | default(none)}) }}
__redis_cluster_layout: "{{ __redis_cluster_old_statefulsets | rolecall.ops.redis_layout(__redis_cluster_claims, cr.spec) }}"

# Clients are sent to names rather than pod addresses when they must check a certificate, or are outside.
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
__redis_cluster_stored: "{{ __redis_cluster_secrets[cr.metadata.name ~ '-redis-system'] | default({}) }}"
__redis_cluster_trusted: >-
  {{ __redis_cluster_system[__redis_cluster_system['tls-current'] ~ '-ca.crt'] ~ __redis_cluster_system['tls-previous-ca.crt']
     if cr.spec.tls.enabled else omit }}

__redis_cluster_operator_user: rolecall-operator
__redis_cluster_users: >-
  {{ __redis_cluster_own_users + __redis_cluster_layout | rolecall.ops.redis_replication_users
     + cr.spec.auth.users | default([]) }}
__redis_cluster_own_users:
  - {name: default, rules: "~* &* +@all"}  # without this line, the server would let anyone in
  - {name: rolecall-operator, rules: "~* &* +@all"}
  - {name: rolecall-exporter, rules: "-@all +ping +info +client|setname +cluster|info +latency +slowlog"}

# What a scratch server must accept before any of it reaches a pod.
__redis_cluster_lines: >-
  {{ redis_cluster_default_config | combine(cr.spec.config | default({}))
     | rolecall.ops.redis_config_lines(cr.spec.auth.users | default([])) }}

# What the spec adds to the pod template in statefulsets.yml.j2, before spec.podTemplate has the last word.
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

__redis_cluster_apply:
  field_manager: rolecall
  force_conflicts: true
