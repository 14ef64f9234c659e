---
- name: health | Ask Kubernetes why a pod is missing
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: refusals.yml}
  when: not store_statefulsets or store_statefulsets | rolecall.ops.lacking_pods(store_pods) is truthy

- name: health | Turn the facts and the steps taken into the status
  ansible.builtin.set_fact:
    store_health: >-
      {{ __etcd_cluster_members | rolecall.ops.etcd_health(etcd, __etcd_cluster_recorded_cr, __etcd_cluster_inputs) | rolecall.ops.store_report(store_run) }}
  vars:
    __etcd_cluster_recorded_cr: "{{ cr | combine({'status': cr.status | combine(store_record | rolecall.ops.status_for_record)}) }}"
    __etcd_cluster_inputs:
      problems: "{{ store_spec_errors }}"
      warnings: >-
        {{ store_warnings | default([]) + backup_problems | default([]) + store_rollout_gate.problems
           + ([__etcd_cluster_password_warning] if __etcd_cluster_has_stray_space else []) }}
      steps: "{{ store_steps_taken | rolecall.ops.steps_with_result(store_step_result) }}"
      workloads: "{{ __etcd_cluster_workloads }}"
      upgrade: "{{ __etcd_cluster_upgrade }}"
      restore: "{{ __etcd_cluster_restore }}"
      seed: "{{ __etcd_cluster_seed_state | default(none) }}"
      quota: "{{ __etcd_cluster_quota }}"
      rotating: "{{ store_system_secret_desired != store_system_secret }}"
      # Only the message about a lost quorum needs it, so other runs do not list the backups.
      last_backup: >-
        {{ query('kubernetes.core.k8s', kind='EtcdBackup', **__etcd_cluster_rolecall_api)
           | rolecall.ops.etcd_last_backup(cr.metadata.name, __etcd_cluster_k8s.cluster_id)
           if store_record.formed is defined and etcd.leader is none else none }}
      ahead: >-
        {{ __etcd_cluster_members | rolecall.ops.etcd_upcoming_steps(cr.spec, __etcd_cluster_upgrade_path.steps, __etcd_cluster_k8s.bootstrapped)
           if ansible_check_mode and store_spec_valid else none }}
    # etcd has one password for each user, so it cannot accept the Secret's value both with and without a newline.
    __etcd_cluster_has_stray_space: "{{ cr.spec.auth.enabled and store_secrets[store_auth_secret].password | default('') | rolecall.ops.has_stray_space }}"
    __etcd_cluster_password_warning: >-
      spec.auth: the password in Secret {{ store_auth_secret }} begins or ends with a newline or a space, so a login with the
      password as typed is refused. Store it without one, as kubectl create secret --from-literal does.

- name: health | Have the operator ask the members every few seconds, and start a run when something has happened
  rolecall.ops.report:
    checks:
      - >-
        {{ __etcd_cluster_observed
           | rolecall.ops.etcd_check(__etcd_cluster_k8s.members, cr.spec.maintenance, __etcd_cluster_login, store_volume_plan.limits | default({})) }}
