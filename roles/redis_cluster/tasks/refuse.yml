---
- name: refuse | Say what to correct
  rolecall.ops.report:
    ready: false
    stalled: true
    reason: InvalidSpec
    message: "{{ (__redis_cluster_obstacles + __redis_cluster_problems) | join(' ') }}"
    conditions:
      - type: Available
        status: "{{ 'Unknown' if __redis_cluster_pods else 'False' }}"
        reason: InvalidSpec
        message: The nodes are left as they are, and are not observed, until the spec is corrected.

- name: refuse | Leave everything as it is
  ansible.builtin.meta: end_role
