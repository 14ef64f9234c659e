---
- name: workloads | Render a StatefulSet for each shard
  ansible.builtin.set_fact:
    __redis_cluster_statefulsets: >-
      {{ lookup('ansible.builtin.template', 'statefulsets.yml.j2') | from_yaml_all
         | map('rolecall.ops.override_pod', __redis_cluster_pod_from_spec, cr.spec.podTemplate | default({})) | list }}

- name: workloads | Apply the configuration, Services, disruption budget and StatefulSets
  kubernetes.core.k8s:
    namespace: "{{ __redis_cluster_namespace }}"
    definition: "{{ lookup('ansible.builtin.template', 'shared.yml.j2') | from_yaml_all | list + __redis_cluster_statefulsets }}"
    apply: true
    server_side_apply: "{{ __redis_cluster_apply }}"

- name: workloads | Match the pods to the shards
  ansible.builtin.set_fact:
    __redis_cluster_members: >-
      {{ __redis_cluster_pods | rolecall.ops.redis_members(__redis_cluster_statefulsets, __redis_cluster_formed) }}

- name: workloads | Replace outdated pods that serve nobody
  kubernetes.core.k8s:
    state: absent
    api_version: v1
    kind: Pod
    namespace: "{{ __redis_cluster_namespace }}"
    name: "{{ item.pod }}"
    delete_options:
      preconditions:
        uid: "{{ item.uid }}"
  loop: "{{ __redis_cluster_members | selectattr('replace') }}"
  loop_control:
    label: "{{ item.pod }}"
