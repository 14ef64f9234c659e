---
# A fatal error ends the run. After a spec error, the cluster keeps the last valid spec and is still healed.
- name: check | Look for name conflicts with objects that are not ours
  ansible.builtin.set_fact:
    __redis_cluster_name_conflicts: >-
      {{ query('rolecall.ops.objects', *__redis_cluster_unchecked_names, namespace=cr.metadata.namespace) | flatten(1)
         | rolecall.ops.taken_names(__redis_cluster_identity)
         + __redis_cluster_named_secrets | rolecall.ops.password_of_another_store(cr.spec.auth, __redis_cluster_identity) }}
  vars:
    __redis_cluster_unchecked_names: >-
      {{ lookup('ansible.builtin.template', 'names.j2') | rolecall.ops.unseen_names(
           __redis_cluster_pvcs + __redis_cluster_config_maps + __redis_cluster_services + __redis_cluster_live_statefulsets
           + __redis_cluster_pdbs + __redis_cluster_policies + __redis_cluster_own_secrets) }}

- name: check | Validate what the CRD's schema cannot
  ansible.builtin.set_fact:
    __redis_cluster_fatal_errors: "{{ (lookup('ansible.builtin.template', 'fatal_errors.j2') or '').splitlines() | select | list }}"
    __redis_cluster_spec_errors: >-
      {{ __redis_cluster_name_conflicts
         + cr.spec.config | default({}) | rolecall.ops.redis_config_problems
         + cr.spec.podTemplate | default({}) | rolecall.ops.pod_size_problems(cr.spec.shards, cr.spec.replicasPerShard + 1)
         + cr.spec.auth.users | default([]) | rolecall.ops.redis_user_problems
         + cr.spec | rolecall.ops.redis_version_problems(store_record.dataVersion | default(none))
         + (lookup('ansible.builtin.template', 'secret_problems.j2') or '').splitlines() | select | list }}
    __redis_cluster_settings: "{{ __redis_cluster_stored_settings }}"
    __redis_cluster_pending_restore: "{{ __redis_cluster_stored_pending_restore }}"
    __redis_cluster_rollout_gate: "{{ __redis_cluster_computed_rollout_gate }}"

- name: check | Validate changed settings on a scratch server
  ansible.builtin.include_tasks: try_config.yml
  when:
    - __redis_cluster_spec_valid
    - __redis_cluster_settings.lines | default([]) != __redis_cluster_config_lines or not __redis_cluster_settings.checked

- name: check | Validate spec.podTemplate with a dry run
  ansible.builtin.include_tasks: try_pod.yml
  when: __redis_cluster_spec_valid and cr.spec.podTemplate is defined

- name: check | Run the user's hooks
  ansible.builtin.include_tasks: hooks.yml
  when: __redis_cluster_has_hooks and __redis_cluster_spec_valid

- name: check | Stop on a fatal error, or if the spec is invalid and there is no earlier one
  ansible.builtin.include_tasks: refuse.yml
  when: >-
    __redis_cluster_fatal_errors | length > 0
    or not (__redis_cluster_spec_valid or (__redis_cluster_live_statefulsets and __redis_cluster_system_secret_current))
