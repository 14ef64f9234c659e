---
# Replicas go first. An outdated master hands over to one of them, and is then restarted as a replica.
- name: roll | Make an up-to-date replica the master
  ansible.builtin.include_tasks: fail_over.yml
  when: __redis_cluster_plan.fail_over | length > 0

- name: roll | Announce the restart
  rolecall.ops.event:
    type: "{{ 'Warning' if __redis_cluster_plan.restart[0].outage else 'Normal' }}"
    reason: "{{ 'RestartingWithoutReplica' if __redis_cluster_plan.restart[0].outage else 'Restarting' }}"
    message: >-
      Restarting {{ __redis_cluster_plan.restart[0].pod }},
      {{ 'which has no replica: clients wait until it is back' if __redis_cluster_plan.restart[0].outage else 'which is no master' }}.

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
