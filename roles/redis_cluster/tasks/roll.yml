---
# Replicas restart first. An outdated master then fails over to one of them, and restarts as a replica.
- name: roll | Promote an up-to-date replica
  ansible.builtin.include_tasks: fail_over.yml
  when: __redis_cluster_plan.fail_over | length > 0

- name: roll | Emit an Event for the restart
  rolecall.ops.event:
    type: "{{ 'Warning' if __redis_cluster_plan.restart[0].outage else 'Normal' }}"
    reason: "{{ 'RestartingWithoutReplica' if __redis_cluster_plan.restart[0].outage else 'Restarting' }}"
    message: >-
      Restarting {{ __redis_cluster_plan.restart[0].role }} {{ __redis_cluster_plan.restart[0].pod }}{{
      ', which has no replica. Its slots are down until it is back' if __redis_cluster_plan.restart[0].outage else '' }}.

- name: roll | Delete the pod
  kubernetes.core.k8s:
    state: absent
    kind: Pod
    namespace: "{{ __redis_cluster_namespace }}"
    name: "{{ __redis_cluster_plan.restart[0].pod }}"
    delete_options:
      preconditions: {uid: "{{ __redis_cluster_plan.restart[0].uid }}"}

- name: roll | End the run
  ansible.builtin.import_tasks: finish.yml
