---
- name: read | Read the objects that every store has
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: read.yml}

- name: read | Read the cluster's record, its restores, and the ConfigMap that templates/state.yml.j2 explains
  ansible.builtin.set_fact:
    store_pvcs: "{{ store_all_pvcs | rolecall.ops.etcd_pvcs_with_record }}"
    store_record: "{{ cr | rolecall.ops.store_record(store_all_pvcs | rolecall.ops.etcd_pvcs_with_record) }}"
    __etcd_cluster_member_pvcs: "{{ store_all_pvcs | rolecall.ops.etcd_pvcs('server') }}"
    __etcd_cluster_seed: "{{ store_all_pvcs | rolecall.ops.etcd_filled_seed }}"
    __etcd_cluster_restores: "{{ query('kubernetes.core.k8s', kind='EtcdRestore', **__etcd_cluster_rolecall_api) }}"
    __etcd_cluster_state: "{{ (store_config_maps | selectattr('metadata.name', 'eq', cr.metadata.name ~ '-etcd-members') | list)[0].data | default({}) }}"

- name: read | Fill in spec.clusterDomain, and the size that the volumes have grown to
  ansible.builtin.set_fact:
    __etcd_cluster_cr: "{{ store_resource | rolecall.ops.etcd_with_domain(store_all_pvcs, rolecall_cluster.domain | default('cluster.local')) }}"

- name: read | List the members that Kubernetes knows
  ansible.builtin.set_fact:
    store_exists: "{{ __etcd_cluster_state is truthy }}"
    __etcd_cluster_k8s: "{{ __etcd_cluster_objects | rolecall.ops.etcd_k8s_state(__etcd_cluster_cr, now().timestamp()) }}"
    __etcd_cluster_verified_pod: "{{ __etcd_cluster_state['pod.json'] | default('') | rolecall.ops.saved_json }}"
  vars:
    __etcd_cluster_objects:
      pods: "{{ store_pods }}"
      pvcs: "{{ __etcd_cluster_member_pvcs }}"
      statefulsets: "{{ store_statefulsets }}"
      all_pvcs: "{{ store_all_pvcs }}"
      state_configmap: "{{ __etcd_cluster_state }}"
      cluster_id: "{{ store_record.clusterId | default(none) }}"
      formed: "{{ 'formed' in store_record }}"
      nodes: "{{ store_nodes }}"

- name: read | Compute the upgrade path
  ansible.builtin.set_fact:
    __etcd_cluster_upgrade_path: >-
      {{ cr.spec
         | rolecall.ops.etcd_upgrade_path(__etcd_cluster_state, __etcd_cluster_k8s.bootstrapped, etcd_cluster_upgrade_floors, etcd_cluster_repository) }}
