---
- name: members | Give each pod its state in Kubernetes, and the settings that its server should have
  ansible.builtin.set_fact:
    redis_server_members: >-
      {{ {'pods': store_pods, 'pvcs': store_pvcs, 'k8s_nodes': store_nodes, 'statefulsets': store_statefulsets,
          'cordons': store_cordons.pods | default({})}
         | rolecall.ops.redis_members(redis_server_statefulsets, cr, now().timestamp(), redis_server_shape)
         | rolecall.ops.redis_replication_members(store_pods, store_pvcs, now().timestamp())
         | rolecall.ops.redis_with_settings(redis_server_settings, {}, false, store_system_secret_desired.get('tls-current'))
         | rolecall.ops.redis_with_maxmemory(store_pods, redis_server_settings) }}
