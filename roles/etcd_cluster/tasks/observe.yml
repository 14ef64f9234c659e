---
- name: observe | Ask every member what it sees
  rolecall.ops.etcd_member_info:
    members: "{{ __etcd_cluster_roster.members }}"
    timeout: 2
  register: __etcd_cluster_observed

- name: observe | Match the answers to the pods
  ansible.builtin.set_fact:
    __etcd_cluster_members: >-
      {{ __etcd_cluster_roster | rolecall.ops.etcd_members(__etcd_cluster_observed, __etcd_cluster_pod, __etcd_cluster_system.trust, cr) }}
    __etcd_cluster_requests: "{{ store_record | rolecall.ops.etcd_restore_requests(cr, __etcd_cluster_restores) }}"

- name: observe | See where an upgrade or a restore stands
  ansible.builtin.set_fact:
    __etcd_cluster_upgrade: "{{ __etcd_cluster_course | rolecall.ops.etcd_upgrade(__etcd_cluster_members, cr, __etcd_cluster_facts) }}"
    __etcd_cluster_restore: >-
      {{ (cr | combine({'spec': __etcd_cluster_held_size}, recursive=true) if store_hook_block is defined else cr) | rolecall.ops.etcd_restore(
           {'record': store_record, 'claims': __etcd_cluster_all_claims, 'wanted': __etcd_cluster_requests.wanted},
           __etcd_cluster_roster, __etcd_cluster_members, now().timestamp()) }}
  vars:
    __etcd_cluster_facts:
      pod: "{{ __etcd_cluster_wanted_pod if __etcd_cluster_accepted else none }}"
      backups: >-
        {{ query('kubernetes.core.k8s', kind='EtcdBackup', resource_name=__etcd_cluster_course.state.backup, **__etcd_cluster_own_kinds)
           if __etcd_cluster_course.state.phase | default('') == 'BackingUp' else [] }}
      auth_enabled: "{{ __etcd_cluster_observed.auth_enabled }}"
      may_roll: "{{ __etcd_cluster_gate.allowed }}"
      now: "{{ now().timestamp() }}"

- name: observe | Choose the step
  ansible.builtin.set_fact:
    __etcd_cluster_plan: >-
      {{ __etcd_cluster_members | rolecall.ops.etcd_plan(
           __etcd_cluster_roster, cr.spec | combine(__etcd_cluster_held_size), __etcd_cluster_accepted, __etcd_cluster_quota,
           __etcd_cluster_system.certificates, __etcd_cluster_upgrade.guard) }}
