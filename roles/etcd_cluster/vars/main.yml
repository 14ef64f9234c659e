---
__etcd_cluster_name: "{{ cr.metadata.name }}"
__etcd_cluster_namespace: "{{ cr.metadata.namespace }}"

# These labels are in the selectors of StatefulSets, which can never change.
__etcd_cluster_selector:
  app.kubernetes.io/name: etcd-cluster
  app.kubernetes.io/instance: "{{ cr.metadata.name }}"
  app.kubernetes.io/component: server
__etcd_cluster_labels: "{{ __etcd_cluster_selector | combine({'app.kubernetes.io/managed-by': 'rolecall'}) }}"
__etcd_cluster_ours:
  namespace: "{{ cr.metadata.namespace }}"
  label_selector: "{{ __etcd_cluster_selector.items() | map('join', '=') | join(',') }}"
__etcd_cluster_identity:
  kind: "{{ cr.kind }}"
  group: "{{ cr.apiVersion.partition('/')[0] }}"
  name: "{{ cr.metadata.name }}"
  label: etcd-cluster
  names: "data-{{ cr.metadata.name }}-etcd-[0-9]+-0|\
    {{ cr.metadata.name }}(-auth|-client-tls|-etcd(-([0-9]+(-0)?|peers|members|system|ca|peer-ca|server-tls|peer-tls))?)?"
__etcd_cluster_any_component: app.kubernetes.io/name=etcd-cluster,app.kubernetes.io/instance={{ cr.metadata.name }}
__etcd_cluster_own_kinds: {api_version: rolecall.dev/v1alpha1, namespace: "{{ cr.metadata.namespace }}"}
__etcd_cluster_claims: "{{ __etcd_cluster_all_claims | rolecall.ops.etcd_claims('server') }}"
__etcd_cluster_old_claims: >-
  {{ __etcd_cluster_claims | map(attribute='metadata.name') | select('match', 'data-' ~ cr.metadata.name ~ '-etcd-[0-9]+-0$') | list }}

__etcd_cluster_steps: {scale: [size], upgrade: [version, image]}
__etcd_cluster_settled: >-
  {{ {'settled': cr.spec | rolecall.ops.settled_spec(__etcd_cluster_steps), 'begun': none}
     if __etcd_cluster_has_arrived and __etcd_cluster_accepted and not __etcd_cluster_has_hooks else {} }}
__etcd_cluster_has_hooks: "{{ rolecall_hooks | default({}) | length > 0 }}"
# A spec that is refused still gives the size. One that a hook holds does not.
__etcd_cluster_held_size: >-
  {{ {'size': (store_record.begun.scale | default(store_record.settled)).size} if store_hook_block is defined else {} }}
__etcd_cluster_has_arrived: "{{ __etcd_cluster_health.ready and not (__etcd_cluster_plan.roll_waits or __etcd_cluster_upgrade.waits) }}"
__etcd_cluster_accepted: "{{ __etcd_cluster_problems | length == 0 and __etcd_cluster_unapplied is not defined }}"
__etcd_cluster_refusal: >-
  {{ 'NameTaken' if __etcd_cluster_problems == __etcd_cluster_taken | default([]) + __etcd_cluster_password_taken else 'InvalidSpec' }}
__etcd_cluster_course_now: >-
  {{ cr.spec | rolecall.ops.etcd_course(
       __etcd_cluster_record, __etcd_cluster_roster.founded, etcd_cluster_upgrade_floors, etcd_cluster_repository) }}
__etcd_cluster_gate_now: "{{ cr.spec | rolecall.ops.roll_gate(rolecall_turn | default(true), now().timestamp()) }}"
__etcd_cluster_has_service: "{{ cr.metadata.name in __etcd_cluster_services | map(attribute='metadata.name') }}"
__etcd_cluster_record: >-
  {{ (__etcd_cluster_config_maps | selectattr('metadata.name', 'eq', cr.metadata.name ~ '-etcd-members') | list)[0].data | default({}) }}
__etcd_cluster_proven_pod: "{{ __etcd_cluster_record['pod.json'] | default('{}') | from_json }}"
__etcd_cluster_pod: >-
  {{ __etcd_cluster_course.trial_pod
     or (__etcd_cluster_wanted_pod if __etcd_cluster_accepted and not __etcd_cluster_course.held else __etcd_cluster_proven_pod) }}
# A restore makes a new cluster, which may have a version that the old one could not go to. No hook holds it up.
__etcd_cluster_can_restore: "{{ __etcd_cluster_problems == __etcd_cluster_course.problems or store_hook_block is defined }}"
__etcd_cluster_not_bumped: >-
  etcd before 3.4.27 and 3.5.10 cannot raise the revision, so it has gone back: restart every client that watches or caches.
__etcd_cluster_step: "{{ __etcd_cluster_plan.step }}"
__etcd_cluster_faults: "{{ cr.spec.version | rolecall.ops.etcd_warnings }}"
__etcd_cluster_quota: >-
  {{ cr.spec.maintenance | rolecall.ops.etcd_quota(__etcd_cluster_roster.smallest_volume)
     if __etcd_cluster_accepted else __etcd_cluster_record.quota | int }}
__etcd_cluster_volume_marks: >-
  {{ (cr.spec | rolecall.ops.etcd_volume_marks if __etcd_cluster_accepted else __etcd_cluster_roster.volume_marks)
     | combine(__etcd_cluster_upgrade.marks, {'rolecall.dev/cluster-id': __etcd_cluster_plan.cluster_id, 'rolecall.dev/retain': 'true'}) }}

__etcd_cluster_auth_secret: "{{ cr.spec.auth.secretName | default(cr.metadata.name ~ '-auth') }}"
__etcd_cluster_secret_names: >-
  {{ [cr.metadata.name ~ '-etcd-system'] + ([__etcd_cluster_auth_secret] if cr.spec.auth.enabled else [])
     + (cr.spec.tls.secrets | default({})).values() | list }}
__etcd_cluster_password_taken: "{{ __etcd_cluster_named_secrets | rolecall.ops.password_of_another_store(cr.spec.auth, __etcd_cluster_identity) }}"
# etcd takes one password for a user, so it cannot accept the Secret's text both with and without a newline.
__etcd_cluster_password_warnings: >-
  {{ ['spec.auth: the password in Secret ' ~ __etcd_cluster_auth_secret ~ ' begins or ends with a newline or a space, so a login with the'
      ~ ' password as typed is refused. Store it without one, as kubectl create secret --from-literal does.']
     if cr.spec.auth.enabled and __etcd_cluster_secrets[__etcd_cluster_auth_secret].password | default('') | rolecall.ops.has_stray_space else [] }}
__etcd_cluster_tls_files: >-
  {{ __etcd_cluster_stored | rolecall.ops.etcd_tls_files(__etcd_cluster_certificates, __etcd_cluster_loaded, now().timestamp()) }}
__etcd_cluster_certificates: >-
  {{ dict(cr.spec.tls.secrets | zip(cr.spec.tls.secrets.values() | map('extract', __etcd_cluster_secrets)))
     if 'secrets' in cr.spec.tls else __etcd_cluster_issued }}
__etcd_cluster_loaded: "{{ __etcd_cluster_roster.members | rolecall.ops.etcd_has_loaded(__etcd_cluster_stored) }}"
__etcd_cluster_needs_auth_secret: >-
  {{ __etcd_cluster_accepted and cr.spec.auth.enabled and __etcd_cluster_auth_secret not in __etcd_cluster_secrets }}
__etcd_cluster_root_checksum: "{{ (__etcd_cluster_system['operator-password'] ~ __etcd_cluster_root_password) | hash('sha256') }}"
__etcd_cluster_auth_differs: >-
  {{ __etcd_cluster_observed.auth_enabled != cr.spec.auth.enabled
     or (cr.spec.auth.enabled and __etcd_cluster_system.get('root-checksum') != __etcd_cluster_root_checksum) }}
__etcd_cluster_client_tls:
  ca: "{{ __etcd_cluster_system['client-ca.crt'] }}"
  certificate: "{{ __etcd_cluster_system['client.crt'] }}"
  key: "{{ __etcd_cluster_system['client.key'] }}"

# What the spec adds to pod.yml.j2, before spec.podTemplate has the last word.
__etcd_cluster_pod_from_spec:
  spec:
    containers:
      - name: server
        image: "{{ __etcd_cluster_course.next.image }}"
        resources: "{{ cr.spec.resources }}"
        args: >-
          {{ etcd_cluster_default_config | combine(__etcd_cluster_settings, cr.spec.config | default({}))
             | rolecall.ops.etcd_flags(__etcd_cluster_course.next.version) }}
__etcd_cluster_settings:
  quota-backend-bytes: "{{ __etcd_cluster_quota }}"
  auto-compaction-mode: periodic
  auto-compaction-retention: "{{ cr.spec.maintenance.keepHistory }}"
  # A certificate that is brought cannot name members that are yet to come.
  peer-skip-client-san-verification: "{{ 'secrets' in cr.spec.tls }}"

__etcd_cluster_apply:
  field_manager: rolecall
  force_conflicts: true
