---
- name: steps | disarm | Disarm the NOSPACE alarm, now that every member has room
  rolecall.ops.etcd_disarm_nospace:
    via: "{{ __etcd_cluster_step.via }}"
  register: __etcd_cluster_step_result

- name: steps | disarm | Emit an Event
  rolecall.ops.event:
    reason: AlarmDisarmed
    message: Disarmed the NOSPACE alarm. etcd accepts writes again.
  when: __etcd_cluster_step_result.deferred is not defined
