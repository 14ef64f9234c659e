---
# While the spec is invalid, members keep the last pod template that worked, and are still healed.
- name: check | Compute the upgrade path, and find other owners' objects with names that the cluster needs
  ansible.builtin.set_fact:
    __etcd_cluster_upgrade_path: "{{ __etcd_cluster_computed_upgrade_path }}"
    __etcd_cluster_name_conflicts: >-
      {{ query('rolecall.ops.objects', *__etcd_cluster_unchecked_names, namespace=cr.metadata.namespace) | flatten(1)
         | rolecall.ops.taken_names(__etcd_cluster_identity) }}
  vars:
    __etcd_cluster_unchecked_names: >-
      {{ lookup('ansible.builtin.template', 'names.j2') | rolecall.ops.unseen_names(
           __etcd_cluster_all_pvcs + __etcd_cluster_config_maps + __etcd_cluster_services + __etcd_cluster_statefulsets
           + __etcd_cluster_pdbs + __etcd_cluster_own_secrets) }}

- name: check | Find the spec errors that the CRD cannot catch, and see whether a rollout is allowed
  ansible.builtin.set_fact:
    __etcd_cluster_spec_errors: >-
      {{ __etcd_cluster_name_conflicts + __etcd_cluster_password_conflicts + __etcd_cluster_upgrade_path.problems
         + cr.spec | rolecall.ops.etcd_spec_problems(
             __etcd_cluster_member_pvcs if __etcd_cluster_k8s_state.bootstrapped else [], __etcd_cluster_upgrade_path.known)
         + (lookup('ansible.builtin.template', 'problems.j2') or '').splitlines() | select | list }}
    __etcd_cluster_rollout_gate: "{{ __etcd_cluster_computed_rollout_gate }}"

- name: check | Build the desired pod template
  when: __etcd_cluster_spec_valid
  block:
    - name: check | Render the pod template
      ansible.builtin.set_fact:
        __etcd_cluster_desired_pod: >-
          {{ lookup('ansible.builtin.template', 'pod.yml.j2') | from_yaml
             | rolecall.ops.override_template(__etcd_cluster_pod_from_spec, cr.spec.podTemplate | default({})) }}
    - name: check | Validate a new pod template with a dry run, if spec.podTemplate is set
      ansible.builtin.include_role:
        name: rolecall.ops.store
        tasks_from: try_pod.yml
      when: cr.spec.podTemplate is defined and __etcd_cluster_desired_pod != __etcd_cluster_verified_pod
      vars:
        store_pod: "{{ __etcd_cluster_desired_pod }}"
  rescue:
    - name: check | Fail and retry later if the API error is transient
      ansible.builtin.fail:
        msg: "{{ ansible_failed_result | rolecall.ops.passing_fault }}"
      when: ansible_failed_result | rolecall.ops.passing_fault is truthy
    - name: check | Treat any other error as a spec error
      ansible.builtin.set_fact:
        __etcd_cluster_spec_errors: ["{{ ansible_failed_result.msg }}. Correct spec.podTemplate or spec.resources."]

# Hooks are skipped between a restore and its first pod. A failing hook keeps the cluster on its previous spec, and at
# that point there is none.
- name: check | Run the user's hooks
  ansible.builtin.include_tasks: hooks.yml
  when:
    - __etcd_cluster_has_hooks and __etcd_cluster_spec_valid
    - __etcd_cluster_state_configmap is truthy or store_record.restore.phase | default('') != 'Growing'

- name: check | Stop if the spec is invalid and there is no earlier one to fall back on
  ansible.builtin.include_tasks: refuse.yml
  when: not __etcd_cluster_spec_valid and not (__etcd_cluster_state_configmap and __etcd_cluster_system_secret_current and __etcd_cluster_has_service)

- name: check | Warn about the known issues of this etcd version
  rolecall.ops.event:
    type: Warning
    reason: KnownFaults
    message: "{{ __etcd_cluster_known_issues | join(' ') }}"
  when: __etcd_cluster_known_issues | length > 0 and __etcd_cluster_known_issues != cr.status.warnings | default([])
