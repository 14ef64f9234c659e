---
- name: assign_slots | Read the zones of the Kubernetes nodes
  kubernetes.core.k8s_info:
    api_version: v1
    kind: Node
    label_selectors: [topology.kubernetes.io/zone]
    hidden_fields: [spec, status, metadata.annotations, metadata.managedFields]
  register: __redis_cluster_hosts

- name: assign_slots | Share the slots among masters in different zones
  rolecall.ops.redis_slots:
    namespace: "{{ __redis_cluster_namespace }}"
    username: "{{ __redis_cluster_operator_user }}"
    password: "{{ __redis_cluster_passwords.operator }}"
    nodes: "{{ __redis_cluster_observed.nodes | rolecall.ops.redis_slot_plan(__redis_cluster_hosts.resources) }}"
  register: __redis_cluster_slots

- name: assign_slots | Record the assignment
  rolecall.ops.event:
    reason: SlotsAssigned
    message: Assigned the slots to {{ __redis_cluster_slots.assigned | join(', ') }}.

- name: assign_slots | Observe the new masters
  ansible.builtin.import_tasks: observe.yml
