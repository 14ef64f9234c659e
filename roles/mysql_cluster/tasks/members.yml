---
- name: members | Give each instance its state in Kubernetes
  ansible.builtin.set_fact:
    __mysql_members: >-
      {{ {'pods': store_pods, 'pvcs': store_pvcs, 'k8s_nodes': store_nodes, 'statefulsets': store_statefulsets, 'cordons': store_cordons.pods | default({})}
         | rolecall.ops.mysql_members(__mysql_statefulsets, cr, now().timestamp()) }}
    __mysql_access: "{{ store_system_secret_desired | rolecall.ops.mysql_wanted_access(__mysql_root_password) }}"
