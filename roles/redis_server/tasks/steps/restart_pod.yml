---
- name: steps | restart_pod | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: restart_pod
      reason: RollingUpdate
      message: Restarting {{ redis.restartable_pods[0].role }} {{ redis.restartable_pods[0].pod }}.
      destructive: true

- name: steps | restart_pod | Restart the pod
  when: store_step_allowed
  vars:
    __redis_server_restarted: "{{ redis.restartable_pods[0] }}"
  block:
    - name: steps | restart_pod | Evict the pod, if the servers confirm that this is safe
      rolecall.ops.redis_restart_pod:
        pod: "{{ __redis_server_restarted.pod }}"
        uid: "{{ __redis_server_restarted.uid }}"
      register: store_step_result

    - name: steps | restart_pod | Emit an Event
      rolecall.ops.event:
        type: "{{ 'Warning' if __redis_server_restarted.outage else 'Normal' }}"
        reason: "{{ 'RestartingWithoutReplica' if __redis_server_restarted.outage else 'Restarting' }}"
        message: >-
          Restarting {{ __redis_server_restarted.role }} {{ __redis_server_restarted.pod }}{{
          ', which has no replica. Its keys are not served until it is back' if __redis_server_restarted.outage else '' }}.
      when: store_step_result.deferred is not defined
