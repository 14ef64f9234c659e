---
- name: retention | Own the volumes and Secrets under Delete, and disown them under Retain
  kubernetes.core.k8s:
    state: patched
    merge_type: [merge]
    namespace: "{{ __redis_cluster_namespace }}"
    definition: "{{ __redis_cluster_patches }}"
    hidden_fields: [data, metadata.annotations]
  when: __redis_cluster_patches | length > 0
  vars:
    __redis_cluster_patches: >-
      {{ (__redis_cluster_claims + __redis_cluster_auth_secrets + __redis_cluster_system_secrets)
         | rolecall.ops.ownership_patches(cr) }}
