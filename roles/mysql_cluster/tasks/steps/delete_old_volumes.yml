---
- name: steps | delete_old_volumes | Begin the step, unless it must wait
  ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: begin_step.yml}
  vars:
    store_step:
      name: delete_old_volumes
      message: Deleting the volumes of {{ mysql.expired_volumes | join(', ') }}.
      destructive: true
      keeps_view: true

- name: steps | delete_old_volumes | Delete the volumes
  when: store_step_allowed
  block:
    - name: steps | delete_old_volumes | Delete the PVCs, if the primary takes writes
      rolecall.ops.mysql_delete_volumes:
        primary: "{{ mysql.primary.pod }}"
        pods: "{{ mysql.expired_volumes }}"
      register: store_step_result

    - name: steps | delete_old_volumes | Emit an Event
      rolecall.ops.event:
        reason: VolumesDeleted
        message: Deleted the PVCs of the retired instances {{ mysql.expired_volumes | join(', ') }}.
      when: store_step_result.deferred is not defined
  rescue:
    - name: steps | delete_old_volumes | Save the failure, and continue with the other steps
      ansible.builtin.include_role: {name: rolecall.ops.store, tasks_from: step_failed.yml}
