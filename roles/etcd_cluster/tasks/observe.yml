---
- name: observe | Query the status and health of every member
  rolecall.ops.etcd_member_info:
    members: "{{ __etcd_cluster_k8s.members }}"
    timeout: 2
  register: __etcd_cluster_observed

- name: observe | Choose between the spec and the last one that worked
  ansible.builtin.set_fact:
    # The template of the upgrade's current step, else the desired one, else the last that a member has run.
    __etcd_cluster_pod: >-
      {{ __etcd_cluster_upgrade_path.trial_pod
         or (__etcd_cluster_desired_pod if store_spec_valid and not __etcd_cluster_upgrade_path.held else __etcd_cluster_verified_pod) }}
    __etcd_cluster_quota: >-
      {{ cr.spec.maintenance | rolecall.ops.etcd_quota(__etcd_cluster_k8s.smallest_volume) if store_spec_valid else __etcd_cluster_state.quota | int }}
    # An invalid spec still scales the cluster. A hook that blocks the change does not.
    __etcd_cluster_size: "{{ (store_record.begun.scale | default(store_record.settled)).size if store_hook_block is defined else cr.spec.size }}"
    __etcd_cluster_restore_requests: "{{ store_record | rolecall.ops.restore_requests(cr, __etcd_cluster_restores) }}"

- name: observe | Match the answers to the pods
  ansible.builtin.set_fact:
    __etcd_cluster_members: >-
      {{ __etcd_cluster_k8s | rolecall.ops.etcd_members(
           __etcd_cluster_observed, __etcd_cluster_pod, store_system_secret_desired.trust, __etcd_cluster_cr, store_cordons.pods | default({})) }}

- name: observe | Compute the state of any upgrade or restore
  ansible.builtin.set_fact:
    __etcd_cluster_upgrade: "{{ __etcd_cluster_upgrade_path | rolecall.ops.etcd_upgrade(__etcd_cluster_members, cr, __etcd_cluster_upgrade_facts) }}"
    __etcd_cluster_restore: >-
      {{ __etcd_cluster_cr | rolecall.ops.etcd_restore(__etcd_cluster_restore_facts, __etcd_cluster_k8s, __etcd_cluster_members, now().timestamp()) }}
  vars:
    __etcd_cluster_upgrade_facts:
      pod: "{{ __etcd_cluster_desired_pod if store_spec_valid else none }}"
      backups: >-
        {{ query('kubernetes.core.k8s', kind='EtcdBackup', resource_name=__etcd_cluster_upgrade_path.state.backup, **__etcd_cluster_rolecall_api)
           if __etcd_cluster_upgrade_path.state.phase | default('') == 'BackingUp' else [] }}
      auth_enabled: "{{ __etcd_cluster_observed.auth_enabled }}"
      may_roll: "{{ store_rollout_gate.allowed }}"
      now: "{{ now().timestamp() }}"
    __etcd_cluster_restore_facts:
      record: "{{ store_record }}"
      pvcs: "{{ store_all_pvcs }}"
      requests: "{{ __etcd_cluster_restore_requests }}"
      size: "{{ __etcd_cluster_size }}"
      # A restore creates a new cluster, so an impossible upgrade path does not stop it. Nor does a failing hook.
      allowed: "{{ (store_spec_errors == __etcd_cluster_upgrade_path.problems) or store_hook_block is defined }}"
      automatic: "{{ (store_spec_valid or store_hook_block is defined) and not __etcd_cluster_upgrade_path.held }}"

- name: observe | Set the facts in `etcd`
  ansible.builtin.set_fact:
    etcd: "{{ __etcd_cluster_members | rolecall.ops.etcd_view(cr.spec, __etcd_cluster_facts) }}"
    store_view_used: null
  vars:
    __etcd_cluster_facts:
      spec_valid: "{{ store_spec_valid }}"
      quota: "{{ __etcd_cluster_quota }}"
      wanted_size: "{{ __etcd_cluster_size }}"
      free_nodes: >-
        {{ store_pods | rolecall.ops.free_nodes(query('kubernetes.core.k8s', kind='Node', errors='ignore'))
           if 'movesToSpread' in store_record and store_pods | rolecall.ops.node_names([]) | length < store_pods | length else [] }}
      failover_to: "{{ store_failover.to }}"
      next: "{{ __etcd_cluster_k8s.next }}"
      upgrade: "{{ __etcd_cluster_upgrade }}"
      restore: "{{ __etcd_cluster_restore.view }}"
      auth_differs: >-
        {{ store_spec_valid and (__etcd_cluster_observed.auth_enabled != cr.spec.auth.enabled or (cr.spec.auth.enabled
             and store_system_secret_desired.get('root-checksum')
                 != store_system_secret_desired | rolecall.ops.etcd_root_checksum(__etcd_cluster_root_password))) }}
