---
- name: replace | Say which pods, and why
  rolecall.ops.event:
    type: Warning
    reason: PodReplaced
    message: Replacing {{ item.pod }}{{ ' and its volume' if item.wipe else '' }}, as {{ item.why }}.
  loop: "{{ __redis_cluster_plan.replace }}"

# Only where another pod of the shard serves the same data.
- name: replace | Delete volume claims that are of no more use
  kubernetes.core.k8s:
    state: absent
    kind: PersistentVolumeClaim
    namespace: "{{ __redis_cluster_namespace }}"
    name: data-{{ item.pod }}
  loop: "{{ __redis_cluster_plan.replace | selectattr('wipe') }}"

- name: replace | Delete the pods
  kubernetes.core.k8s:
    state: absent
    kind: Pod
    namespace: "{{ __redis_cluster_namespace }}"
    name: "{{ item.pod }}"
    delete_options:
      gracePeriodSeconds: "{{ 0 if item.force else omit }}"  # a lost node will never confirm
      preconditions: {uid: "{{ item.uid }}"}
  loop: "{{ __redis_cluster_plan.replace }}"
