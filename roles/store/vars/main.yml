---
# Names that follow from a store's store_descriptor. docs/write-roles/stores.md lists its keys, and the facts of a run.

# These labels are in the selectors of StatefulSets, which can never change.
store_selector:
  app.kubernetes.io/name: "{{ store_descriptor.label }}"
  app.kubernetes.io/instance: "{{ cr.metadata.name }}"
  app.kubernetes.io/component: server
store_labels: "{{ store_selector | combine({'app.kubernetes.io/managed-by': 'rolecall'}) }}"
# Tells the store's own objects from others that carry the same labels.
store_identity:
  kind: "{{ cr.kind }}"
  group: "{{ cr.apiVersion.partition('/')[0] }}"
  name: "{{ cr.metadata.name }}"
  label: "{{ store_descriptor.label }}"
  names: "{{ store_descriptor.object_names }}"
store_label_query: "app.kubernetes.io/name={{ store_descriptor.label }},app.kubernetes.io/instance={{ cr.metadata.name }},\
  app.kubernetes.io/component in ({{ store_descriptor.components | join(',') }})"
store_port: "{{ store_descriptor.client_port }}"
store_hook_fields: "{{ store_descriptor.hook_fields }}"
store_auth_secret: "{{ cr.spec.auth.secretName | default(cr.metadata.name ~ '-auth') }}"
store_server_side_apply: {field_manager: rolecall, force_conflicts: true}

# The resource, with the sizes that the operator has chosen in spec.storage.size and spec.shards.
store_resource: "{{ cr | rolecall.ops.with_chosen_sizes(store_record | default(none)) }}"
store_may_grow: "{{ 'maxSize' in cr.spec.storage or cr | rolecall.ops.has_condition('VolumesHaveRoom') }}"

store_has_hooks: "{{ rolecall_hooks | default({}) | length > 0 }}"
store_holds: "{{ ansible_facts.rolecall_holds | default([]) }}"
# While this is false, the store is healed in its current shape.
store_spec_valid: "{{ store_spec_errors | length == 0 and store_apply_failed is not defined }}"
store_reason: "{{ 'NameTaken' if store_name_conflicts and store_spec_errors == store_name_conflicts else 'InvalidSpec' }}"

# The failovers, replacements and removals that store_health shows, and the stored status does not.
store_topology: >-
  {{ [cr.status, cr.status | combine(store_health.status)] | map(store_descriptor.topology_filter, store_resource.spec)
     | rolecall.ops.topology_changes(cr.status.lastSeen | default(none)) }}

# What connection.yml must do. This holds the clients' password.
store_connection: "{{ store_descriptor.connection | rolecall.ops.connection_secret(cr, store_named_secrets, store_port.port, store_labels) }}"

# The pods that a requested failover goes `to`, and the leaders to `keep`. A store's view takes both.
store_failover: "{{ cr | rolecall.ops.requested_failover(store_record) }}"
# What requests.yml must do.
store_requests: >-
  {{ cr | rolecall.ops.store_requests(
       store_record, store_health, {'pods': store_pods, 'groups': store_descriptor.failover_groups | default([]), 'now': now().timestamp()}) }}

# What the filter store_report needs to know about this run.
store_run:
  taken: "{{ store_steps_taken }}"
  held: "{{ store_steps_held }}"
  holds: "{{ store_holds }}"
  rollout_step: "{{ store_descriptor.rollout_step }}"
  rollout_gate: "{{ store_rollout_gate }}"
  has_turn: "{{ rolecall_turn | default(true) }}"
  spec_error_reason: "{{ store_reason }}"
  pod_refusals: "{{ store_pod_refusals | default(none) }}"
  timers: "{{ store_timers + backup_timers | default([]) + store_secrets | default({}) | rolecall.ops.certificate_expiries(now().timestamp()) }}"
  notes: "{{ store_notes | default([]) }}"
  backup_waits_for_data: "{{ backup_waits_for_data | default(false) }}"
  # With hooks, after.yml stores this once they have passed.
  settled: "{{ store_resource.spec | rolecall.ops.settled_spec(store_hook_fields) if store_spec_valid and not store_has_hooks else none }}"
