---
# Ansible evaluates a variable each time it is used, so many of these rely on facts that read.yml or observe.yml set.
__etcd_cluster_name: "{{ cr.metadata.name }}"
__etcd_cluster_namespace: "{{ cr.metadata.namespace }}"

# These labels are in the selectors of StatefulSets, which can never change.
__etcd_cluster_selector:
  app.kubernetes.io/name: etcd-cluster
  app.kubernetes.io/instance: "{{ cr.metadata.name }}"
  app.kubernetes.io/component: server
__etcd_cluster_labels: "{{ __etcd_cluster_selector | combine({'app.kubernetes.io/managed-by': 'rolecall'}) }}"
__etcd_cluster_list_args:
  namespace: "{{ cr.metadata.namespace }}"
  label_selector: "{{ __etcd_cluster_selector.items() | map('join', '=') | join(',') }}"
# Tells the cluster's own objects from others that carry the same labels.
__etcd_cluster_identity:
  kind: "{{ cr.kind }}"
  group: "{{ cr.apiVersion.partition('/')[0] }}"
  name: "{{ cr.metadata.name }}"
  label: etcd-cluster
  names: "data-{{ cr.metadata.name }}-etcd-[0-9]+-0|\
    {{ cr.metadata.name }}(-auth|-client-tls|-etcd(-([0-9]+(-0)?|peers|members|system|ca|peer-ca|server-tls|peer-tls))?)?"
__etcd_cluster_instance_selector: app.kubernetes.io/name=etcd-cluster,app.kubernetes.io/instance={{ cr.metadata.name }}
__etcd_cluster_rolecall_api: {api_version: rolecall.dev/v1alpha1, namespace: "{{ cr.metadata.namespace }}"}
__etcd_cluster_member_pvcs: "{{ __etcd_cluster_all_pvcs | rolecall.ops.etcd_pvcs('server') }}"
__etcd_cluster_member_pvc_names: >-
  {{ __etcd_cluster_member_pvcs | map(attribute='metadata.name') | select('match', 'data-' ~ cr.metadata.name ~ '-etcd-[0-9]+-0$') | list }}

# The spec fields whose change runs each pair of hooks.
__etcd_cluster_hook_fields: {scale: [size], upgrade: [version, image]}
__etcd_cluster_settled_status: >-
  {{ {'settled': cr.spec | rolecall.ops.settled_spec(__etcd_cluster_hook_fields), 'begun': none}
     if __etcd_cluster_converged and __etcd_cluster_spec_valid and not __etcd_cluster_has_hooks else {} }}
__etcd_cluster_has_hooks: "{{ rolecall_hooks | default({}) | length > 0 }}"
# While a hook blocks the change, the cluster keeps its previous size. An invalid spec, in contrast, still scales it.
__etcd_cluster_size_under_hook_block: >-
  {{ {'size': (store_record.begun.scale | default(store_record.settled)).size} if store_hook_block is defined else {} }}
__etcd_cluster_converged: "{{ __etcd_cluster_health.ready and not (__etcd_cluster_plan.rollout_waits or __etcd_cluster_upgrade.waits) }}"
__etcd_cluster_spec_valid: "{{ __etcd_cluster_spec_errors | length == 0 and __etcd_cluster_apply_failed is not defined }}"
__etcd_cluster_spec_error_reason: >-
  {{ 'NameTaken' if __etcd_cluster_spec_errors == __etcd_cluster_name_conflicts | default([]) + __etcd_cluster_password_conflicts else 'InvalidSpec' }}
# check.yml, or keep_last_spec.yml after a failure, saves these two as facts without `computed_` in their names.
__etcd_cluster_computed_upgrade_path: >-
  {{ cr.spec | rolecall.ops.etcd_upgrade_path(
       __etcd_cluster_state_configmap, __etcd_cluster_k8s_state.bootstrapped, etcd_cluster_upgrade_floors, etcd_cluster_repository) }}
__etcd_cluster_computed_rollout_gate: "{{ cr.spec | rolecall.ops.rollout_gate(rolecall_turn | default(true), now().timestamp()) }}"
__etcd_cluster_has_service: "{{ cr.metadata.name in __etcd_cluster_services | map(attribute='metadata.name') }}"
# The data of ConfigMap NAME-etcd-members. templates/shared.yml.j2 explains its keys.
__etcd_cluster_state_configmap: >-
  {{ (__etcd_cluster_config_maps | selectattr('metadata.name', 'eq', cr.metadata.name ~ '-etcd-members') | list)[0].data | default({}) }}
__etcd_cluster_verified_pod: "{{ __etcd_cluster_state_configmap['pod.json'] | default('{}') | from_json }}"
# The pod template to roll out now: that of the upgrade's current step, else the desired one, else the last that worked.
__etcd_cluster_pod: >-
  {{ __etcd_cluster_upgrade_path.trial_pod
     or (__etcd_cluster_desired_pod if __etcd_cluster_spec_valid and not __etcd_cluster_upgrade_path.held else __etcd_cluster_verified_pod) }}
# A restore creates a new cluster, so an impossible upgrade path does not stop it. Nor does a failing hook.
__etcd_cluster_can_restore: "{{ __etcd_cluster_spec_errors == __etcd_cluster_upgrade_path.problems or store_hook_block is defined }}"
__etcd_cluster_revision_warning: >-
  The revision has gone back, because etcd before 3.4.27 and 3.5.10 cannot raise it in a restore.
  Clients may miss changes, so restart every client that watches or caches.
__etcd_cluster_step: "{{ __etcd_cluster_plan.step }}"
__etcd_cluster_known_issues: "{{ cr.spec.version | rolecall.ops.etcd_known_issues }}"
__etcd_cluster_quota: >-
  {{ cr.spec.maintenance | rolecall.ops.etcd_quota(__etcd_cluster_k8s_state.smallest_volume)
     if __etcd_cluster_spec_valid else __etcd_cluster_state_configmap.quota | int }}
__etcd_cluster_pvc_annotations: >-
  {{ (cr.spec | rolecall.ops.etcd_pvc_annotations if __etcd_cluster_spec_valid else __etcd_cluster_k8s_state.pvc_annotations)
     | combine(__etcd_cluster_upgrade.pvc_annotations, {'rolecall.dev/cluster-id': __etcd_cluster_plan.cluster_id, 'rolecall.dev/retain': 'true'}) }}

__etcd_cluster_auth_secret: "{{ cr.spec.auth.secretName | default(cr.metadata.name ~ '-auth') }}"
__etcd_cluster_secret_names: >-
  {{ [cr.metadata.name ~ '-etcd-system'] + ([__etcd_cluster_auth_secret] if cr.spec.auth.enabled else [])
     + (cr.spec.tls.secrets | default({})).values() | list }}
__etcd_cluster_password_conflicts: "{{ __etcd_cluster_named_secrets | rolecall.ops.password_of_another_store(cr.spec.auth, __etcd_cluster_identity) }}"
# etcd has one password for each user, so it cannot accept the Secret's value both with and without a newline.
__etcd_cluster_password_warnings: >-
  {{ ['spec.auth: the password in Secret ' ~ __etcd_cluster_auth_secret ~ ' begins or ends with a newline or a space, so a login with the'
      ~ ' password as typed is refused. Store it without one, as kubectl create secret --from-literal does.']
     if cr.spec.auth.enabled and __etcd_cluster_secrets[__etcd_cluster_auth_secret].password | default('') | rolecall.ops.has_stray_space else [] }}
__etcd_cluster_tls_files: >-
  {{ __etcd_cluster_system_secret_current | rolecall.ops.etcd_tls_files(__etcd_cluster_desired_certs, __etcd_cluster_certs_loaded, now().timestamp()) }}
__etcd_cluster_desired_certs: >-
  {{ dict(cr.spec.tls.secrets | zip(cr.spec.tls.secrets.values() | map('extract', __etcd_cluster_secrets)))
     if 'secrets' in cr.spec.tls else __etcd_cluster_issued_certs }}
__etcd_cluster_certs_loaded: "{{ __etcd_cluster_k8s_state.members | rolecall.ops.etcd_pods_have_loaded_cas(__etcd_cluster_system_secret_current) }}"
__etcd_cluster_needs_auth_secret: >-
  {{ __etcd_cluster_spec_valid and cr.spec.auth.enabled and __etcd_cluster_auth_secret not in __etcd_cluster_secrets }}
__etcd_cluster_root_checksum: "{{ (__etcd_cluster_system_secret_desired['operator-password'] ~ __etcd_cluster_root_password) | hash('sha256') }}"
__etcd_cluster_auth_differs: >-
  {{ __etcd_cluster_observed.auth_enabled != cr.spec.auth.enabled
     or (cr.spec.auth.enabled and __etcd_cluster_system_secret_desired.get('root-checksum') != __etcd_cluster_root_checksum) }}
__etcd_cluster_client_tls:
  ca: "{{ __etcd_cluster_system_secret_desired['client-ca.crt'] }}"
  certificate: "{{ __etcd_cluster_system_secret_desired['client.crt'] }}"
  key: "{{ __etcd_cluster_system_secret_desired['client.key'] }}"

# What the spec adds to pod.yml.j2. spec.podTemplate is merged in after this.
__etcd_cluster_pod_from_spec:
  spec:
    containers:
      - name: server
        image: "{{ __etcd_cluster_upgrade_path.next.image }}"
        resources: "{{ cr.spec.resources }}"
        args: >-
          {{ etcd_cluster_default_config | combine(__etcd_cluster_managed_flags, cr.spec.config | default({}))
             | rolecall.ops.etcd_flags(__etcd_cluster_upgrade_path.next.version) }}
__etcd_cluster_managed_flags:
  quota-backend-bytes: "{{ __etcd_cluster_quota }}"
  auto-compaction-mode: periodic
  auto-compaction-retention: "{{ cr.spec.maintenance.keepHistory }}"
  # A user-provided certificate cannot name future members.
  peer-skip-client-san-verification: "{{ 'secrets' in cr.spec.tls }}"

__etcd_cluster_server_side_apply:
  field_manager: rolecall
  force_conflicts: true
