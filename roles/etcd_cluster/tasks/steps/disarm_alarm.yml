---
# Lets etcd accept writes again after its database was full.
- name: steps | disarm_alarm | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: disarm_alarm
      reason: ReclaimingSpace
      message: Disarming the NOSPACE alarm.

- name: steps | disarm_alarm | Disarm the alarm
  when: store_step_allowed
  block:
    - name: steps | disarm_alarm | Disarm the NOSPACE alarm
      rolecall.ops.etcd_disarm_nospace:
        via: "{{ etcd.leader }}"
      register: store_step_result

    - name: steps | disarm_alarm | Emit an Event
      rolecall.ops.event:
        reason: AlarmDisarmed
        message: Disarmed the NOSPACE alarm. etcd accepts writes again.
      when: store_step_result.deferred is not defined
