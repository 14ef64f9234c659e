---
- name: steps | restart_pod | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: restart_pod
      reason: RollingUpdate
      message: Restarting {{ mysql.restartable_pods[0].pod }}.
      destructive: true

- name: steps | restart_pod | Restart the pod
  when: store_step_allowed
  vars:
    __mysql_restarted: "{{ mysql.restartable_pods[0] }}"
  block:
    - name: steps | restart_pod | Evict the pod, if the servers confirm that this is safe
      rolecall.ops.mysql_restart_pod:
        pod: "{{ __mysql_restarted.pod }}"
        uid: "{{ __mysql_restarted.uid }}"
      register: store_step_result

    - name: steps | restart_pod | Emit an Event
      rolecall.ops.event:
        type: "{{ 'Warning' if __mysql_restarted.outage else 'Normal' }}"
        reason: "{{ 'RestartingWithoutReplica' if __mysql_restarted.outage else 'Restarting' }}"
        message: Restarting {{ __mysql_restarted.pod }}{{ '. Clients are not served until it is back' if __mysql_restarted.outage else '' }}.
      when: store_step_result.deferred is not defined
