---
# Part of each step that restarts a member.
- name: restart_pod | Give the member's StatefulSet the desired pod template
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: apply.yml}
  when: __etcd_cluster_members_to_update | length > 0
  vars:
    __etcd_cluster_members_to_update: >-
      {{ __etcd_cluster_workloads.members | selectattr('name', 'eq', member.name) | rejectattr('updated') | map('combine', {'updated': true}) }}
    store_manifests: "{{ lookup('ansible.builtin.template', 'members.yml.j2') | from_yaml_all | list | rolecall.ops.changed_manifests([]) }}"

- name: restart_pod | Evict the pod, or delete it if the member is broken or the only one
  rolecall.ops.etcd_restart_member:
    members: "{{ etcd.members }}"
    name: "{{ member.name }}"
    uid: "{{ member.uid }}"
  register: store_step_result

- name: restart_pod | Emit an Event
  rolecall.ops.event:
    type: "{{ 'Warning' if __etcd_cluster_outage else 'Normal' }}"
    reason: "{{ 'RestartingLoneMember' if __etcd_cluster_outage else 'Restarting' }}"
    message: Restarting {{ member.name }} {{ why }}{{ '. It is the only member, so clients wait until it is back' if __etcd_cluster_outage else '' }}.
  when: store_step_result.deferred is not defined
  vars:
    __etcd_cluster_outage: "{{ member.healthy and etcd.voters | length == 1 }}"
