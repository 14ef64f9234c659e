---
- name: observe | Query the status and health of every member
  rolecall.ops.etcd_member_info:
    members: "{{ __etcd_cluster_k8s_state.members }}"
    timeout: 2
  register: __etcd_cluster_observed

- name: observe | Match the answers to the pods
  ansible.builtin.set_fact:
    __etcd_cluster_members: >-
      {{ __etcd_cluster_k8s_state | rolecall.ops.etcd_members(__etcd_cluster_observed, __etcd_cluster_pod, __etcd_cluster_system_secret_desired.trust, cr) }}
    __etcd_cluster_restore_requests: "{{ store_record | rolecall.ops.etcd_restore_requests(cr, __etcd_cluster_restores) }}"

- name: observe | Compute the state of any upgrade or restore
  ansible.builtin.set_fact:
    __etcd_cluster_upgrade: "{{ __etcd_cluster_upgrade_path | rolecall.ops.etcd_upgrade(__etcd_cluster_members, cr, __etcd_cluster_upgrade_inputs) }}"
    __etcd_cluster_restore: >-
      {{ (cr | combine({'spec': __etcd_cluster_size_under_hook_block}, recursive=true) if store_hook_block is defined else cr) | rolecall.ops.etcd_restore(
           {'record': store_record, 'pvcs': __etcd_cluster_all_pvcs, 'wanted': __etcd_cluster_restore_requests.wanted},
           __etcd_cluster_k8s_state, __etcd_cluster_members, now().timestamp()) }}
  vars:
    __etcd_cluster_upgrade_inputs:
      pod: "{{ __etcd_cluster_desired_pod if __etcd_cluster_spec_valid else none }}"
      backups: >-
        {{ query('kubernetes.core.k8s', kind='EtcdBackup', resource_name=__etcd_cluster_upgrade_path.state.backup, **__etcd_cluster_rolecall_api)
           if __etcd_cluster_upgrade_path.state.phase | default('') == 'BackingUp' else [] }}
      auth_enabled: "{{ __etcd_cluster_observed.auth_enabled }}"
      may_roll: "{{ __etcd_cluster_rollout_gate.allowed }}"
      now: "{{ now().timestamp() }}"

- name: observe | Choose the step
  ansible.builtin.set_fact:
    __etcd_cluster_plan: >-
      {{ __etcd_cluster_members | rolecall.ops.etcd_plan(
           __etcd_cluster_k8s_state, cr.spec | combine(__etcd_cluster_size_under_hook_block), __etcd_cluster_spec_valid, __etcd_cluster_quota,
           __etcd_cluster_system_secret_desired.certificates, __etcd_cluster_upgrade.guard) }}
