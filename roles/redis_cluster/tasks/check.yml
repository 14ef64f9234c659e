---
# An obstacle ends the run. Under a problem, the cluster keeps the last spec that was accepted, and is still healed.
- name: check | Look for other people's objects under the names that the cluster needs
  ansible.builtin.set_fact:
    __redis_cluster_taken: >-
      {{ query('rolecall.ops.objects', *__redis_cluster_unseen, namespace=cr.metadata.namespace) | flatten(1)
         | rolecall.ops.taken_names(__redis_cluster_identity)
         + __redis_cluster_named_secrets | rolecall.ops.password_of_another_store(cr.spec.auth, __redis_cluster_identity) }}
  vars:
    __redis_cluster_unseen: >-
      {{ lookup('ansible.builtin.template', 'names.j2') | rolecall.ops.unseen_names(
           __redis_cluster_claims + __redis_cluster_config_maps + __redis_cluster_services + __redis_cluster_old_statefulsets
           + __redis_cluster_budgets + __redis_cluster_policies + __redis_cluster_own_secrets) }}

- name: check | Look for what the CRD cannot refuse
  ansible.builtin.set_fact:
    __redis_cluster_obstacles: "{{ (lookup('ansible.builtin.template', 'obstacles.j2') or '').splitlines() | select | list }}"
    __redis_cluster_problems: >-
      {{ __redis_cluster_taken
         + cr.spec.config | default({}) | rolecall.ops.redis_config_problems
         + cr.spec.podTemplate | default({}) | rolecall.ops.pod_size_problems(cr.spec.shards, cr.spec.replicasPerShard + 1)
         + cr.spec.auth.users | default([]) | rolecall.ops.redis_user_problems
         + cr.spec | rolecall.ops.redis_version_problems(store_record.dataVersion | default(none))
         + (lookup('ansible.builtin.template', 'secret_problems.j2') or '').splitlines() | select | list }}
    __redis_cluster_settings: "{{ __redis_cluster_stored_settings }}"
    __redis_cluster_unrestored: "{{ __redis_cluster_stored_restore }}"
    __redis_cluster_gate: "{{ __redis_cluster_gate_now }}"

- name: check | Try changed settings on a real server
  ansible.builtin.include_tasks: try_config.yml
  when:
    - __redis_cluster_accepted
    - __redis_cluster_settings.lines | default([]) != __redis_cluster_lines or not __redis_cluster_settings.checked

- name: check | Try the pod, if the user has had a hand in it
  ansible.builtin.include_tasks: try_pod.yml
  when: __redis_cluster_accepted and cr.spec.podTemplate is defined

- name: check | Run the team's hooks
  ansible.builtin.include_tasks: hooks.yml
  when: __redis_cluster_has_hooks and __redis_cluster_accepted

- name: check | Stop if there is no earlier spec to go on with
  ansible.builtin.include_tasks: refuse.yml
  when: >-
    __redis_cluster_obstacles | length > 0
    or not (__redis_cluster_accepted or (__redis_cluster_old_statefulsets and __redis_cluster_stored))
