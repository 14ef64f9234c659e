---
- name: steps | disarm | Take writes again, now that every member has room
  rolecall.ops.etcd_disarm_nospace:
    via: "{{ __etcd_cluster_step.via }}"
  register: __etcd_cluster_done

- name: steps | disarm | Record it
  rolecall.ops.event:
    reason: AlarmDisarmed
    message: Disarmed the alarm NOSPACE.
  when: __etcd_cluster_done.deferred is not defined
