---
# These are lookups, because the overhead of a k8s_info task for each kind would cost more than the reads.
# own_objects drops objects that only carry the store's labels, such as someone's copy of a pod or a PVC.
- name: read | Read the store's objects
  ansible.builtin.set_fact:
    store_labelled_pods: "{{ query('rolecall.ops.objects', __store_servers, kind='Pod', managed_fields=false)[0] }}"
    store_all_pvcs: >-
      {{ query('rolecall.ops.objects', {'label_selector': store_label_query}, kind='PersistentVolumeClaim', namespace=cr.metadata.namespace,
               managed_fields=false)[0] | rolecall.ops.own_objects(store_identity) }}
    store_config_maps: "{{ query('rolecall.ops.objects', __store_servers, kind='ConfigMap')[0] | rolecall.ops.own_objects(store_identity) }}"
    store_services: "{{ query('rolecall.ops.objects', __store_servers, kind='Service')[0] | rolecall.ops.own_objects(store_identity) }}"
    store_statefulsets: >-
      {{ query('rolecall.ops.objects', __store_servers, api_version='apps/v1', kind='StatefulSet')[0] | rolecall.ops.own_objects(store_identity) }}
    store_pdbs: >-
      {{ query('rolecall.ops.objects', __store_servers, api_version='policy/v1', kind='PodDisruptionBudget')[0] | rolecall.ops.own_objects(store_identity) }}
    store_rollout_gate: "{{ cr.spec | rolecall.ops.rollout_gate(rolecall_turn | default(true), now().timestamp()) }}"
    store_spec_errors: []
    store_name_conflicts: []
    store_timers: []
    store_steps_taken: []
    store_steps_held: []
    store_step_result: {}
    store_view_used: null
  vars: &servers
    __store_servers:
      namespace: "{{ cr.metadata.namespace }}"
      label_selector: "{{ store_selector.items() | map('join', '=') | join(',') }}"

- name: read | Read the Secrets
  ansible.builtin.set_fact:
    store_own_secrets: >-
      {{ query('kubernetes.core.k8s', kind='Secret', **__store_servers) | rolecall.ops.own_objects(store_identity) | rolecall.ops.metadata_only }}
    store_named_secrets: >-
      {{ query('rolecall.ops.objects', *([store_descriptor.system_secret, cr.metadata.name ~ '-connection'] + store_descriptor.user_secrets) | unique | list,
               kind='Secret', namespace=cr.metadata.namespace) | flatten(1) }}
  vars: *servers
  no_log: true

- name: read | Pick out the store's own pods and system Secret
  ansible.builtin.set_fact:
    store_pods: "{{ store_labelled_pods | rolecall.ops.own_objects(store_identity) }}"
    store_secrets: "{{ store_named_secrets | rolecall.ops.secret_texts }}"
    store_system_secret: >-
      {{ (store_named_secrets | rolecall.ops.own_objects(store_identity) | rolecall.ops.secret_texts)[store_descriptor.system_secret] | default({}) }}
  no_log: true

# A store needs the nodes to tell a lost node from a slow pod, and to learn the zone of a pod that has moved.
- name: read | Read the nodes if a pod is new or not ready
  ansible.builtin.set_fact:
    # `rolecall plan` has a user's credentials. If those may not read nodes, none is known, which is not to say that all are gone.
    store_nodes: >-
      {% set names = store_pods | rolecall.ops.node_names(store_all_pvcs)
                     if store_pods | rolecall.ops.must_read_nodes(store_descriptor.pods_in_status) else none
      %}{% set found = query('rolecall.ops.objects', *names, kind='Node', errors='ignore' if ansible_check_mode else 'strict') if names else []
      %}{{ found | flatten(1) if found or names == [] else none }}
    store_copied_pods: "{{ store_labelled_pods | rolecall.ops.copied_pods(store_identity) }}"
    store_prunable: "{{ (store_all_pvcs + store_own_secrets) | rolecall.ops.prunable_by_argo }}"
